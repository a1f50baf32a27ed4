#!/usr/bin/env bash
# Builds an archive for each platform, and their checksums.
# usage: deploy/release.sh [DIR [OS/ARCH...]]    (default: dist, and all six)
set -euo pipefail
out=${1:-dist}
platforms=("${@:2}")
[ ${#platforms[@]} -gt 0 ] || platforms=({linux,darwin,windows}/{amd64,arm64})
mkdir -p "$out"
out=$(cd "$out" && pwd)
cd "$(dirname "$0")/.."
version=$(git describe --tags --always --dirty)
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT

archives=()
for platform in "${platforms[@]}"; do
  os=${platform%/*} arch=${platform#*/}
  name=concord-$version-$os-$arch
  mkdir "$staging/$name"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -buildvcs=true -trimpath -ldflags=-s -o "$staging/$name/" ./cmd/concord
  git archive HEAD README.md docs examples proto/concord/v1/*.proto | tar -x -C "$staging/$name"
  # Windows has had tar since 2018.
  tar -czf "$out/$name.tar.gz" -C "$staging" "$name"
  archives+=("$name.tar.gz")
  echo "$out/$name.tar.gz"
done
cd "$out"
shasum -a 256 "${archives[@]}" >SHA256SUMS
