#!/usr/bin/env bash
# Writes this folder's fixtures with an installed copy of the release 0d9588d: record.sh PREFIX
# The tests in tests/system/package hold today's program to them, so nothing else may rewrite them.
set -euo pipefail
prefix=$(realpath "$1")
share=$prefix/share/edgevp
PATH=$prefix/bin:$PATH
cd "$(dirname "$0")"

# compat/ serves the C++ library's own headers, and dpu_probe.h was nothing but an #error.
headers() {
  (cd "$1" && find . -name '*.h' -not -path './compat/*' -not -name dpu_probe.h | cut -c3- | LC_ALL=C sort)
}
headers "$prefix/include/edgevp" >host-headers.txt
headers "$share/sdk/include" >firmware-headers.txt
headers "$share/sdk/dpu/include" >dpu-headers.txt

archive=$PWD/written.tar.gz
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cp inputs/* "$scratch"
cd "$scratch"

# All that the headers declare directly in a namespace of ours. An operator is a hidden friend.
names() {
  ctags -R -x --language-force=c++ --kinds-c++=cfgpstuvx --_xformat='%{scopeKind} %{scope}::%N' "$1" |
    sed -n '/::operator/d; s/^namespace \(edgevp\)/\1/p' | LC_ALL=C sort -u
}
names "$prefix/include/edgevp" >host-names.txt
names "$share/sdk/include/sw" >firmware-names.txt

mkdir examples
cp -r "$share"/examples/{own-device,own-firmware,own-stream-block,secure-client,upmem} examples

network=(net.cfg --data table.csv)
places=(--place "0=fp16" --place "1=pim" --place "2=secure" --place "5=gradient")
edgevp train "${network[@]}" --steps 10 --seed 7 --platform board.toml --out cpu
edgevp train "${network[@]}" --steps 20 --seed 7 --out cpu-20 --export job
edgevp train "${network[@]}" --steps 10 "${places[@]}" --out devices --trace devices --trace-step 1 \
  --trace-layer 0
edgevp train "${network[@]}" --steps 20 "${places[@]}" --out devices-20 --result-only
edgevp unseal devices/final.sealed -o devices/unsealed.weights
edgevp eval "${network[@]}" --weights cpu/final.weights --out eval
edgevp match table.csv --column b --window 8 --out match --result-only
edgevp cc figure.c -o figure.elf
edgevp run figure.elf --out run
edgevp explore sweep.toml

rm figure.elf job/{firmware.elf,qemu.sh} cpu-20/{checkpoint,final.weights} ./*/report.html \
  explore/points/*/{log,point.sh}
sed -i "s|$PWD/||" explore/points/*/result.json

# An archive, so that no formatter or renaming across the tree reaches into it.
tar --sort=name --owner=0 --group=0 --numeric-owner --mtime=@0 -czf "$archive" .
