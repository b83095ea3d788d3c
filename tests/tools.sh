# shellcheck shell=bash
# Sourced from the repo's root by tests/run and .ci/run. Keeps their tools in .tools/.

CLIENT_VERSION=2.1.358
export PIP_DISABLE_PIP_VERSION_CHECK=1

# venv NAME PYTHON REQUIREMENTS...: .tools/NAME with those installed. Quick when nothing changed.
venv() {
  local folder=.tools/$1 python=$2 file
  shift 2
  "$folder/bin/python" -c pass 2>/dev/null || "$python" -m venv --clear "$folder"
  for file in "$@"; do
    local stamp=$folder/installed-${file//\//-}
    cmp -s "$file" "$stamp" || { "$folder/bin/python" -m pip install --quiet -r "$file" && cp "$file" "$stamp"; }
  done
}

modern_python() {
  local python
  for python in python3 python3.14 python3.13 python3.12 python3.11; do
    "$python" -c 'import sys; assert sys.version_info >= (3, 11); print(sys.executable)' 2>/dev/null && return
  done
  echo "The tests need Python 3.11 or later on PATH." >&2
  return 1
}

client() {
  export CLAUDE_BIN=$PWD/.tools/client/node_modules/.bin/claude
  grep -qs "\"version\": \"$CLIENT_VERSION\"" .tools/client/node_modules/@anthropic-ai/claude-code/package.json && return
  command -v npm >/dev/null || { echo "The tests need npm, to fetch the Claude Code client." >&2; return 1; }
  npm install --silent --prefix .tools/client "@anthropic-ai/claude-code@$CLIENT_VERSION"
}
