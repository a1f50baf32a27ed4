#!/usr/bin/env bash
# Builds an archive and a Python wheel for each platform, and their checksums.
# usage: deploy/release.sh [DIR [OS/ARCH...]]    (default: dist, and all six)
# The wheels take a Python with pip and setuptools: CONCORD_PYTHON, or python3.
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

files=()
for platform in "${platforms[@]}"; do
  os=${platform%/*} arch=${platform#*/}
  name=concord-$version-$os-$arch
  mkdir "$staging/$name"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -buildvcs=true -trimpath -ldflags=-s -o "$staging/$name/" ./cmd/concord
  git archive HEAD README.md docs examples proto/concord/v1/*.proto | tar -x -C "$staging/$name"
  # Windows has had tar since 2018.
  tar -czf "$out/$name.tar.gz" -C "$staging" "$name"

  # A build leaves files in its source, so each has a copy.
  package=$staging/python-$os-$arch
  mkdir "$package"
  git -C client/python ls-files | tar -c -C client/python -T - | tar -x -C "$package"
  programs=("$staging/$name"/concord*)
  CONCORD_PROGRAM=${programs[0]} GOOS=$os GOARCH=$arch \
    "${CONCORD_PYTHON:-python3}" -m pip wheel -q --no-index --no-deps --no-build-isolation -w "$package/dist" "$package"
  wheel=$(basename "$package"/dist/*.whl)
  mv "$package/dist/$wheel" "$out"

  files+=("$name.tar.gz" "$wheel")
  printf '%s\n' "$out/$name.tar.gz" "$out/$wheel"
done
cd "$out"
shasum -a 256 "${files[@]}" >SHA256SUMS
