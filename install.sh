#!/usr/bin/env bash
# Installs lstack into ~/.claude, or into $CLAUDE_CONFIG_DIR.
#
#   bash install.sh [--yes] [--minimal | --full]
#
# Piped from curl, it first clones the git URL in $LSTACK_REPO.

fail() {
  echo "lstack: $1" >&2
  exit 1
}

# One function, called on the last line, so that a download cut short runs nothing.
main() {
  local self=${BASH_SOURCE[0]:-} checkout=
  case $self in [a-zA-Z]:\\*) self=${self//\\//} ;; esac
  [ ! -f "$self" ] || checkout=$(CDPATH='' cd -- "$(dirname -- "$self")" && pwd)

  if [ ! -f "$checkout/scripts/launch.sh" ]; then
    [ -n "${LSTACK_REPO:-}" ] || fail "set LSTACK_REPO to lstack's git URL, or run install.sh from a clone."
    command -v git >/dev/null || fail "git was not found. Install it, then try again."
    clone=$(mktemp -d "${TMPDIR:-/tmp}/lstack.XXXXXX") || exit 1
    trap 'rm -rf "$clone"' EXIT
    git clone --quiet --depth 1 -- "$LSTACK_REPO" "$clone" </dev/null || fail "cloning failed. Check LSTACK_REPO."
    checkout=$clone
  fi

  # shellcheck source=scripts/launch.sh
  . "$checkout/scripts/launch.sh"
  (run_cli install "$@")
}

main "$@"
