#!/bin/sh
# jobs.sh KERNEL COMMAND... runs small jobs that reach every kernel, in the current directory, and
# prints a checksum of each result. COMMAND starts concord, which must report the kernel KERNEL.
set -eu
kernel=$1
shift
awk 'BEGIN {
  x = 1
  for (i = 0; i < 300; i++) for (j = 0; j < 9; j++) {
    x = x * 16807 % 2147483647
    printf "%.4f%s", (i % 4 == j % 4) + x / 1.5e9, (j < 8 ? "," : "\n")
  }
}' >data.csv
for method in auto average spectral; do
  "$@" cluster data.csv -k 4 --runs 12 --method $method --out cluster-$method
  grep -Eq "\"kernel\": \"($kernel)\"" cluster-$method/summary.json
done
for method in single complete average ward; do
  "$@" linkage data.csv --method $method --optimal-order -o linkage-$method.csv
done
for metric in euclidean cityblock chebyshev canberra hamming; do
  "$@" pdist data.csv --metric $metric -o pdist-$metric.npy
done
for file in cluster-*/* linkage-* pdist-*; do
  echo "sum $file $(sed -E 's/\b(avx512|avx2|neon|go)\b//g' "$file" | sha256sum)"
done
