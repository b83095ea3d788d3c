# shellcheck shell=bash
# Part of lstack, which replaces this file at each install.
# Sourced by every shell entry: picks the Python and starts db.py. Keep to bash 3.2, and start
# no process on the way, since each would add a millisecond to every tool call.

scripts=${BASH_SOURCE[0]%/*}
no_python="no usable Python was found. Install Python 3.9 or later, with its sqlite3 module, so that python3, python or py -3 starts it"

# Sets $python. A launcher must prove itself: Windows and macOS ship stubs under these names.
find_python() {
  local launcher probe='import sqlite3, sys; sys.exit(sys.version_info < (3, 9) or sqlite3.sqlite_version_info < (3, 24))'
  for launcher in python3 python "py -3"; do
    # shellcheck disable=SC2206
    python=($launcher)
    "${python[@]}" -I -S -c "$probe" </dev/null >/dev/null 2>&1 && return
  done
  return 1
}

# The installer notes the interpreter's real path, which spares us shims and the search.
pick_python() {
  local noted=
  [ -f "$scripts/lstack/.interpreter" ] && IFS= read -r noted <"$scripts/lstack/.interpreter"
  python=("$noted")
  [ -x "$noted" ] || find_python
}

run_python() {
  local entry=$scripts/db.py
  # Git Bash would translate /c/... for a native Python itself, but not when it holds an apostrophe.
  case $OSTYPE:$entry in
    msys*:/[a-zA-Z]/* | cygwin*:/[a-zA-Z]/*) entry=${entry:1:1}:${entry:2} ;;
  esac
  exec "${python[@]}" -I -S -X utf8 "$entry" "$@"
}

run_cli() {
  pick_python && run_python "$@"
  echo "lstack: $no_python, then try again." >&2
  exit 1
}

# Never exit 2, as Python does for a missing script: to the client that means "block".
run_hook() {
  local problem="scripts/db.py is missing"
  if [ -f "$scripts/db.py" ]; then
    pick_python && run_python hook "$1"
    problem=$no_python
  fi
  [ "$1" != SessionStart ] || printf '{"systemMessage": "lstack is off: %s. Then install lstack again."}' "$problem"
  exit 0
}
