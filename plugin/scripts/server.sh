# Starts the installed recall's MCP server.

. "${0%/*}/common.sh"

if ! is_served_by_setup && is_installed; then
  exec recall-server
fi

# Claude Code reports a server that exits as a failure, at every start. So this one stays, and offers nothing.
greeting='{"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": {"name": "recall", "version": "0"}}'
while read -r message; do
  id=$(printf '%s\n' "$message" | sed -En 's/.*"id": ?("[^"]*"|[0-9]+).*/\1/p')
  [ -z "$id" ] && continue
  case $message in
    *'"initialize"'*) answer="\"result\": $greeting" ;;
    *'"ping"'*) answer='"result": {}' ;;
    *) answer='"error": {"code": -32601, "message": "Method not found"}' ;;
  esac
  printf '{"jsonrpc": "2.0", "id": %s, %s}\n' "$id" "$answer"
done
