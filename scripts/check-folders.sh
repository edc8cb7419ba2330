#!/usr/bin/env bash
# Checks every #include against the order of the folders in docs/architecture.md.
set -euo pipefail
cd "$(dirname "$0")/.."

git grep --untracked -n '^#include [<"]' -- platform models sw | awk '
  BEGIN {
    count = split("platform/cli platform/explore platform/options platform/report platform/jobs platform/trace " \
                  "platform/debug platform/devices platform/formats platform/soc platform/results " \
                  "platform/host models models/common sw/apps sw/nn sw/drivers sw/boot", order)
    for (i = 1; i <= count; i++) rank[order[i]] = i
    # The job descriptor holds a network plan, so these two share the bottom.
    rank["sw/plan"] = rank["sw/abi"] = count + 1
  }
  function folder(path, parts) {
    split(path, parts, "/")
    return parts[1] "/" parts[2]
  }
  function rank_of(name) {
    if (name in rank) return rank[name]
    # The other folders of sw/ are libraries for programs, just above the drivers.
    return name ~ /^models\// ? rank["models"] : rank["sw/nn"]
  }
  function refuse(rule) {
    print place[1] ":" place[2] ": includes " header ", but " rule
    failed = 1
  }
  {
    split($0, place, ":")
    header = substr($2, 2, length($2) - 2)
    from = folder(place[1])
    to = folder(header)
    if (from == "platform/formats" && header ~ /^(systemc|tlm|models\/common\/kernel)/)
      refuse("formats/ uses no SystemC")
    if (header !~ /^(platform|models|sw|tests)\//) next
    if (header ~ /^tests\//)
      refuse("only tests use tests/")
    else if (rank_of(to) < rank_of(from))
      refuse(from " may use only the folders below it")
    else if (from !~ /^sw\// && to ~ /^sw\// && to !~ /^sw\/(abi|plan|devices)$/)
      refuse("host code uses nothing of sw/ but abi/, plan/ and devices/")
    else if (from ~ /^models\// && header == "sw/abi/memory_map.h")
      refuse("a model does not know the memory map")
  }
  END { exit failed }
'
