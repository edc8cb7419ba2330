/// The PIM's keys of result.json. docs/pim.md and docs/match.md explain them.
#pragma once

#include "platform/results/run.h"

namespace edgevp::results {

struct Pim {
  Count launches = 0, banks = 0;
  double kernel_seconds = 0, to_banks_seconds = 0, from_banks_seconds = 0;
  Count bytes_to_banks = 0, bytes_from_banks = 0, cycles = 0, slots = 0, instructions = 0;
  double utilisation = 0;
  Count mram_bytes_read = 0, mram_bytes_written = 0;
  Sparse<std::string> fault;
  EDGEVP_KEYS(launches, banks, kernel_seconds, to_banks_seconds, from_banks_seconds, bytes_to_banks,
              bytes_from_banks, cycles, slots, instructions, utilisation, mram_bytes_read,
              mram_bytes_written, fault)
};

struct Match {
  static constexpr const char* kKey = "match";
  /// The lowest and highest finite value of each of some equal stretches; NaNs if it has none.
  using Envelope = std::vector<std::vector<double>>;
  struct Score {
    Count index = 0;
    int score = 0;
    EDGEVP_KEYS(index, score)
  };
  struct Discord {
    Count index = 0;
    double distance = 0;
    EDGEVP_KEYS(index, distance)
  };

  Count index = 0;
  double distance = 0;
  Count window = 0;
  std::string mode;
  Count series_length = 0, banks = 0, tasklets = 0;
  /// Of a query.
  std::optional<Count> reranked;
  std::optional<Score> kernel;
  /// Of a matrix profile.
  std::optional<Count> neighbour, exclusion;
  std::optional<Discord> discord;
  Sparse<Envelope> profile;
  Envelope series;
  std::vector<double> query, best;
  EDGEVP_KEYS(index, distance, window, mode, series_length, banks, tasklets, reranked, kernel,
              neighbour, exclusion, discord, profile, series, query, best)
};

}  // namespace edgevp::results
