# What the plugin's hook and server both have to know. Nothing here uses the network.

# An agent that was started from a dock or a menu lacks the shell's PATH.
PATH="$PATH:${UV_TOOL_BIN_DIR:-${XDG_BIN_HOME:-$HOME/.local/bin}}"
claude_settings="${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json"

# `recall setup` may have added the same hooks and server to Claude Code. Then those do the work alone.
is_served_by_setup() {
  grep -Eqs "recall(\.exe)?'? hook claude" "$claude_settings"
}

# Sets $python and $relay where the installer's layout shows them. Hooks start fastest that way.
find_relay() {
  program=$(command -v recall) || return 1
  read -r first_line < "$program"
  python=${first_line#"#!"}
  case $python in */bin/python*) [ -x "$python" ] || return 1 ;; *) return 1 ;; esac
  for relay in "${python%/bin/*}"/lib/python3*/site-packages/kb_recall/hook/launch.py; do
    [ -f "$relay" ] && return 0
  done
  return 1
}

# Releases before 1.1 do not know the names of a plugin's tools, and would let a change through unasked.
is_installed() {
  find_relay && return 0
  case $(recall --version 2>/dev/null) in
    "kb-recall 1.0."*) return 1 ;;
    "kb-recall "[1-9]*) return 0 ;;
    *) return 1 ;;
  esac
}
