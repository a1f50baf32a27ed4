#!/usr/bin/env bash
# Runs jobs on an emulated arm64, with the NEON kernels and with the Go ones, and compares their bytes.
#
#   apt-get install qemu-user
set -euo pipefail
cd "$(dirname "$0")/../.."
jobs=$PWD/tools/emulate/jobs.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work"/{neon,go}

GOARCH=arm64 CGO_ENABLED=0 go build -o "$work/concord" ./cmd/concord
cd "$work"
(cd neon && "$jobs" neon qemu-aarch64 ../concord) | grep '^sum ' >neon.sums
(cd go && GODEBUG=cpu.all=off "$jobs" go qemu-aarch64 ../concord) | grep '^sum ' >go.sums
diff neon.sums go.sums
echo "With NEON all $(wc -l <neon.sums) files are the same."
