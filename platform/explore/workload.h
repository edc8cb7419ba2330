#pragma once

#include <map>
#include <string>
#include <vector>

#include "platform/explore/request.h"
#include "platform/explore/subject.h"

namespace edgevp::explore {

/// Why a design is run: briefly for its time, or at length for its accuracy.
enum class Purpose { time, accuracy };

/// The sweep's network and data. It turns a design into the command that measures it.
class Workload {
 public:
  /// Reads and checks all the input. Throws InputError.
  explicit Workload(const Request& request);

  const jobs::PlacedNetwork& placed() const { return placed_; }
  const plan::Network& network() const { return placed_.network; }
  /// What the command line asks for, before any axis or search.
  Design base() const;
  soc::PlatformChoice platform_of(const Design& design) const;

  /// Why the design cannot run, or nothing if it can.
  std::string obstacle(const Design& design) const;
  /// The same, for many designs that share their platform.
  std::string obstacle(const Design& design, const soc::Platform& platform) const;

  /// The `train` or `eval` command that runs the design in full, for the user.
  std::vector<std::string> full_command(const Design& design) const;
  std::vector<std::string> command(const Design& design, Purpose purpose) const;

  /// A digest of all that the command's result depends on: the contents of its inputs, the
  /// parameters of the devices in use, the program and the firmware.
  std::string key(const Design& design, Purpose purpose);

 private:
  jobs::TrainRequest full_request(const Design& design) const;
  jobs::TrainRequest short_request(const Design& design, Purpose purpose) const;
  std::vector<std::string> command_of(const jobs::TrainRequest& point) const;
  std::uint64_t steps_for_timing(std::uint32_t batch) const;
  std::uint32_t samples_for_timing(std::uint32_t batch) const;
  const std::string& data_digest(std::uint32_t batch, Purpose purpose,
                                 formats::Notices* notices = nullptr);

  const Request& request_;
  jobs::PlacedNetwork placed_;
  std::string fixed_digest_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::string> data_digests_;  ///< By counts.
};

}  // namespace edgevp::explore
