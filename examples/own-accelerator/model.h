#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "interface.h"
#include "models/common/bus_master.h"
#include "models/common/interrupt_output.h"
#include "models/common/register_device.h"

namespace mac {

/// A row of multipliers, each of which works on a column of the product. It fetches its operands
/// whole, computes, and writes the result back; the three do not overlap.
class Model : public edgevp::RegisterDevice {
 public:
  struct Config {
    double clock = 500e6;
    std::uint32_t lanes = 32;
    edgevp::Picoseconds register_latency = 100 * edgevp::kNanosecond;
  };

  edgevp::BusMaster master{"mac", /*initiator_id=*/8};
  edgevp::InterruptOutput done{"done"};

  Model(const sc_core::sc_module_name& name, const Config& config, edgevp::Probe& probe)
      : RegisterDevice(name, probe, config.register_latency), config_(config) {
    for (std::uint32_t word = 0; word < words_.size(); ++word) {
      define(4 * word, kNames[word], words_[word]);
    }
    define(kRun, {.name = "RUN", .write = [this](std::uint32_t value) {
                    value != 0 ? started_.notify() : done.set(false);
                  }});
    SC_THREAD(work);
  }

 private:
  SC_HAS_PROCESS(Model);

  static constexpr std::array kNames{"A",     "B",     "C",      "ROWS",       "COLUMNS",
                                     "DEPTH", "A_ROW", "A_STEP", "ACCUMULATES"};

  static float flushed(float value) { return std::fpclassify(value) == FP_SUBNORMAL ? 0 : value; }

  std::vector<float> fetch(std::uint32_t address, std::size_t count, sc_core::sc_time& delay) {
    std::vector<float> values(count);
    if (master.read(address, std::as_writable_bytes(std::span(values)), delay) !=
        edgevp::Response::okay) {
      SC_REPORT_ERROR(name(), "the bus refused to read an operand");
    }
    return values;
  }

  void work() {
    while (true) {
      wait(started_);
      const edgevp::Picoseconds start = edgevp::now();
      const auto p = std::bit_cast<Product>(words_);
      const std::size_t results = std::size_t{p.rows} * p.columns;
      sc_core::sc_time delay;
      const std::vector<float> a = fetch(p.a, std::size_t{p.rows} * p.depth, delay);
      const std::vector<float> b = fetch(p.b, std::size_t{p.depth} * p.columns, delay);
      std::vector c = p.accumulates != 0 ? fetch(p.c, results, delay) : std::vector<float>(results);
      for (std::size_t at = 0; at < results; ++at) {
        for (std::size_t k = 0; k < p.depth; ++k) {
          c[at] = flushed(std::fma(flushed(a.at(at / p.columns * p.a_row + k * p.a_step)),
                                   flushed(b[k * p.columns + at % p.columns]), flushed(c[at])));
        }
      }
      const double cycles = std::ceil(1.0 * p.columns / config_.lanes) * p.rows * p.depth;
      wait(delay + sc_core::sc_time(cycles / config_.clock, sc_core::SC_SEC));
      delay = sc_core::SC_ZERO_TIME;
      master.write(p.c, std::as_bytes(std::span(c)), delay);
      wait(delay);
      probe().busy(basename(), "multiply", start, edgevp::now());
      done.set(true);
    }
  }

  Config config_;
  std::array<std::uint32_t, kNames.size()> words_{};
  sc_core::sc_event started_;
};

}  // namespace mac
