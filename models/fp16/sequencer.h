#pragma once

#include <cstdint>

#include "models/fp16/config.h"
#include "models/fp16/datapath.h"
#include "models/fp16/pipeline.h"
#include "sw/devices/fp16/registers.h"

namespace edgevp::fp16 {

/// How a chain ended.
struct ChainResult {
  uint32_t status = abi::fp16::kStatusDone;
  abi::fp16::Error error = abi::fp16::Error::none;
  uint64_t last_descriptor = 0;
  uint64_t overflows = 0;
  Picoseconds end = 0;  ///< After an error, transactions may be in flight until then.
};

/// The whole engine but for its registers, in plain C++. It fetches, checks and executes one
/// descriptor after another; each has left the pipeline before the next is fetched.
class Sequencer {
 public:
  Sequencer(const Config& config, Port& port) : config_(config), port_(port) {}

  /// Runs the chain at `address` from `start`, and returns when it has ended.
  const ChainResult& run(uint64_t address, Picoseconds start);

  /// The result so far, while a chain runs.
  const ChainResult& result() const { return result_; }

 private:
  /// Returns the address of the next descriptor, or 0.
  uint64_t execute(uint64_t address, Pipeline& pipeline);

  Config config_;
  Port& port_;
  Buffers buffers_;
  ChainResult result_;
};

}  // namespace edgevp::fp16
