# Answers one of Claude Code's events with the installed recall. The argument is `start` for a conversation's start.

. "${0%/*}/common.sh"

# The marketplace is the product's source. A plugin runs either inside it, or from a copy in Claude Code's cache.
source_folder() {
  for folder in "$CLAUDE_PLUGIN_ROOT/.." "$CLAUDE_PLUGIN_ROOT/../../../../marketplaces/kb-recall"; do
    if [ -d "$folder/kb_recall" ]; then
      (cd "$folder" && pwd)
      return
    fi
  done
  echo "<a clone of kb-recall>"
}

# They name their installation by its path, so it need not be on PATH.
has_todays_hooks() {
  grep -qs kb_recall/hook/launch.py "$claude_settings"
}

tell_once_how_to_install() {
  case ${RECALL_DISABLE:-0} in 0 | false) ;; *) return ;; esac
  # An unattended run shows nobody the message, so it must not use up the person's.
  told="$CLAUDE_PLUGIN_DATA/told-to-install-${CLAUDE_CODE_SESSION_ATTENDED:-1}"
  [ -e "$told" ] && return
  mkdir -p "$CLAUDE_PLUGIN_DATA" && touch "$told"
  folder=$(source_folder | sed "s/'/'\\\\''/g")
  command="uv tool install --force --compile-bytecode '$folder' && \"\$(uv tool dir --bin)/recall\" setup"
  message="recall: the plugin needs kb-recall 1.1 or later. Run this in your project, then restart: $command"
  printf '{"systemMessage": "%s"}\n' "$(printf '%s' "$message" | sed 's/[\\"]/\\&/g')"
}

# Every path ends in 0, since Claude Code takes an exit code of 2 for a veto.
if [ "${1:-}" = start ] && ! has_todays_hooks && ! is_installed; then
  tell_once_how_to_install
elif is_served_by_setup; then
  exit 0
elif find_relay; then
  exec "$python" -IS "$relay" claude
else
  recall hook claude 2>/dev/null
fi
exit 0
