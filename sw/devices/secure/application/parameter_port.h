#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sw/devices/secure/application/network.h"
#include "sw/devices/secure/application/services.h"
#include "sw/devices/secure/application/transfer.h"

namespace edgevp::secure {

/// TRANS_WEI and SAVE_WEI. Parameters come in plain or sealed, and leave only sealed.
///
/// An array is loaded in place, as a second copy might not fit. From its first fragment to its last
/// it is torn, and while any array is torn the part neither computes nor saves.
class ParameterPort {
 public:
  ParameterPort(Network& network, Transfer& transfer, Services& services)
      : network_(network), transfer_(transfer), services_(services) {}

  Status load(const Request& request);
  Status save(Request& request);

  bool has_torn_array() const { return torn_arrays_ != 0; }

 private:
  struct Array {
    std::uint32_t slot = 0;  ///< A number of its own among all the arrays of the part.
    const plan::Layer* layer = nullptr;
    abi::sealed::ArrayName name;
    float* values = nullptr;
    bool is_concealed = false;
  };

  static constexpr std::string_view kLetters = "bwsmvBWSCXTDYU";

  Status find(std::int32_t layer, char letter, std::int32_t count, Array& array) const;
  void load_transposed(const Request& request, const Fragment& fragment, const Array& array);
  Status load_sealed(const Request& request, const Fragment& fragment, const Array& array);
  void set_torn(const Array& array, bool torn);

  Network& network_;
  Transfer& transfer_;
  Services& services_;
  std::array<bool, plan::kMaxLayers * kLetters.size()> torn_{};
  std::uint32_t torn_arrays_ = 0;
  Chunk chunk_{};
};

}  // namespace edgevp::secure
