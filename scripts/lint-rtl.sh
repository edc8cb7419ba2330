#!/bin/sh
# Lints the gradient block with every Verilator warning on, at its default and extreme sizes.
set -eu
cd "$(dirname "$0")/.."

lint() {
  verilator --lint-only -Wall --top-module backward_lite \
    -GBatch="$1" -GInputs="$2" -GOutputs="$3" rtl/*.sv
}

lint 32 7 2
lint 2 1 1
lint 32 16 10
lint 1024 255 31
verilator --lint-only -Wall examples/own-stream-block/running_sum.sv
verilator --lint-only -Wall examples/own-accelerator/mac.sv
