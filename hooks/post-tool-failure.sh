#!/usr/bin/env bash
# Part of lstack, which replaces this file at each install.
# shellcheck source=scripts/launch.sh
. "${BASH_SOURCE[0]%/*}/../scripts/launch.sh" && run_hook PostToolUseFailure
