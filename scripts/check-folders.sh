#!/usr/bin/env bash
# Checks every #include against the order of the folders in docs/architecture.md, and that no
# folders include each other.
set -euo pipefail
cd "$(dirname "$0")/.."

git grep --untracked -n '^#include [<"]' -- platform models sw | awk '
  BEGIN {
    count = split("platform/cli platform/explore platform/options platform/report platform/jobs " \
                  "platform/trace platform/debug platform/devices platform/soc platform/formats " \
                  "platform/results platform/host models models/common sw/apps sw/devices sw/nn " \
                  "sw/drivers sw/boot sw/include sw/abi sw/plan", order)
    for (i = 1; i <= count; i++) rank[order[i]] = i
  }
  # What a device has in platform/devices/NAME/FOLDER counts as a part of platform/FOLDER.
  function folder(path, parts) {
    split(path, parts, "/")
    if (parts[1] == "platform" && parts[2] == "devices" && ("platform/" parts[4]) in rank)
      return "platform/" parts[4]
    return parts[1] "/" parts[2] (parts[2] == "devices" ? "/" parts[3] : "")
  }
  function device(path, parts) {
    split(path, parts, "/")
    return parts[2] == "devices" ? parts[3] : ""
  }
  function rank_of(name) {
    if (!(name in rank)) sub(/\/[^\/]*$/, "", name)
    return name in rank ? rank[name] : 0
  }
  function refuse(rule) {
    print place[1] ":" place[2] ": includes " header ", but " rule >"/dev/stderr"
    failed = 1
  }
  {
    split($0, place, ":")
    header = substr($2, 2, length($2) - 2)
    from = folder(place[1])
    to = folder(header)
    if (from == "platform/formats" && header ~ /^(systemc|tlm|models\/common\/kernel)/)
      refuse("formats/ uses no SystemC")
    if (header !~ /^(platform|models|sw|tests|compat)\//) next
    print from, to
    if (header ~ /^(tests|compat)\//)
      refuse("the product uses neither tests/ nor compat/")
    else if (!rank_of(from) || rank_of(to) < rank_of(from))
      refuse(from " may use only the folders below it")
    else if (device(header) != "" && device(header) != device(place[1]) && from !~ /^models\//)
      refuse("only a device and its models use its folders")
    else if (from !~ /^sw\// && to ~ /^sw\// && to !~ /^sw\/(abi|plan|devices)/)
      refuse("host code uses nothing of sw/ but abi/, plan/ and devices/")
    else if (from ~ /^models\// && header == "sw/abi/memory_map.h")
      refuse("a model does not know the memory map")
  }
  END { exit failed }
' | tsort >/dev/null
