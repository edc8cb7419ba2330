#include "models/pim/host_link.h"

#include <algorithm>
#include <cmath>

#include "sw/devices/pim/registers.h"

namespace edgevp::pim {

Picoseconds HostLink::streaming_time(Transfer transfer, std::span<const uint32_t> banks,
                                     uint64_t bytes) const {
  using abi::pim::kBanksPerRank;
  const double one = transfer == Transfer::gather ? from_bank : to_bank;
  const double all = transfer == Transfer::gather    ? from_rank
                     : transfer == Transfer::scatter ? to_rank
                                                     : broadcast_to_rank;
  Picoseconds total = 0;
  while (!banks.empty()) {
    const uint32_t next_rank = (banks.front() / kBanksPerRank + 1) * kBanksPerRank;
    const size_t count = std::ranges::lower_bound(banks, next_rank) - banks.begin();
    const double fill = std::log2(count) / std::log2(kBanksPerRank);
    total += duration(count * bytes, one * std::pow(all / one, fill));
    banks = banks.subspan(count);
  }
  return total;
}

}  // namespace edgevp::pim
