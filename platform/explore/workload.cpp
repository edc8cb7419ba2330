#include "platform/explore/workload.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "models/common/error.h"
#include "platform/explore/digest.h"
#include "platform/formats/darknet/weights.h"
#include "platform/host/console.h"
#include "platform/host/install.h"
#include "platform/jobs/network/placement.h"

namespace edgevp::explore {
namespace {

using Arguments = std::vector<std::string>;

void add_option(Arguments& arguments, const char* option, const std::string& value,
                const std::string& usual = {}) {
  if (value != usual) {
    arguments.insert(arguments.end(), {option, value});
  }
}

void add_data_options(Arguments& arguments, const formats::DataRequest& data) {
  const formats::DataRequest usual;
  add_option(arguments, "--data", data.source);
  add_option(arguments, "--data-root", data.root);
  add_option(arguments, "--target", data.target_columns);
  add_option(arguments, "--ignore", data.ignored_columns);
  add_option(arguments, "--held-out", fmt::to_string(data.held_out),
             fmt::to_string(usual.held_out));
  add_option(arguments, "--test-data", data.test_file);
}

std::string digest_of_fixed_inputs(const Request& request) {
  Digest digest;
  digest.add_file(host::program_path()).add_file(request.network.cfg);
  std::set<std::filesystem::path> firmware;
  for (const auto& entry : std::filesystem::directory_iterator(host::share_dir() / "firmware")) {
    firmware.insert(entry.path());
  }
  for (const plan::Device device : soc::target_devices()) {
    firmware.insert(soc::target_of(device).firmware);
  }
  firmware.erase("");
  for (const std::filesystem::path& file : firmware) {
    digest.add_file(file);
  }
  if (!request.weights.empty()) {
    digest.add_file(request.weights);
  }
  return digest
      .add(fmt::format("{} {}", request.inference, request.seed.value_or(jobs::kDefaultSeed)))
      .finish();
}

}  // namespace

Workload::Workload(const Request& request)
    : request_(request),
      placed_(jobs::read_network(request.network)),
      fixed_digest_(digest_of_fixed_inputs(request)) {
  formats::Notices notices;
  if (!request.inference) {
    placed_.check(plan::check_trainable(network()));
  }
  if (!request.weights.empty() && !formats::is_sealed_file(request.weights)) {
    formats::read_weights(
        request.weights, placed_,
        request.inference ? formats::WeightsUse::evaluation : formats::WeightsUse::training,
        notices);
  }
  const bool wants_accuracy = request.accuracy || request.max_accuracy_loss;
  if (wants_accuracy && request.inference && request.weights.empty()) {
    throw InputError("the accuracy of inference needs trained --weights");
  }
  data_digest(network().samples_per_step(), wants_accuracy ? Purpose::accuracy : Purpose::time,
              &notices);
  std::ranges::for_each(notices, host::notice);
}

Design Workload::base() const {
  return {{placed_.placement.begin(), placed_.placement.begin() + network().layer_count},
          network().samples_per_step()};
}

soc::PlatformChoice Workload::platform_of(const Design& design) const {
  soc::PlatformChoice choice = request_.simulation.platform;
  choice.settings.insert(choice.settings.end(), design.settings.begin(), design.settings.end());
  return choice;
}

std::string Workload::obstacle(const Design& design) const {
  try {
    return obstacle(design, soc::Platform(platform_of(design)));
  } catch (const InputError& error) {
    return error.what();
  }
}

std::string Workload::obstacle(const Design& design, const soc::Platform& platform) const {
  try {
    jobs::PlacedNetwork placed = placed_;
    placed.set_batch(design.batch);
    placed.place(to_placement(design.devices));
    jobs::check_fit(placed, !request_.inference, platform.parameters());
    return {};
  } catch (const InputError& error) {
    return error.what();
  }
}

Arguments Workload::full_command(const Design& design) const {
  Arguments arguments{"edgevp", request_.inference ? "eval" : "train", request_.network.cfg};
  add_data_options(arguments, request_.data);
  add_option(arguments, "--weights", request_.weights);
  if (request_.inference && request_.weights.empty()) {
    arguments.emplace_back("--untrained");
  } else if (!request_.inference && request_.seed) {
    add_option(arguments, "--seed", std::to_string(*request_.seed));
  }
  if (!request_.inference && network().schedule.max_batches == 0) {
    add_option(arguments, "--steps", std::to_string(steps_for_timing(design.batch)));
  }
  add_option(arguments, "--batch", std::to_string(design.batch),
             request_.network.batch ? "" : std::to_string(network().samples_per_step()));
  for (const std::string& place : jobs::spell_placement(to_placement(design.devices), network())) {
    add_option(arguments, "--place", place);
  }
  const soc::PlatformChoice platform = platform_of(design);
  add_option(arguments, "--platform", platform.name, soc::PlatformChoice{}.name);
  for (const std::string& setting : platform.settings) {
    add_option(arguments, "--set", setting);
  }
  add_option(arguments, "--timing", soc::name(request_.simulation.timing),
             soc::name(jobs::SimulationOptions{}.timing));
  return arguments;
}

Arguments Workload::length_options(const Design& design, Purpose purpose) const {
  Arguments arguments;
  if (purpose == Purpose::accuracy) {
    // Values do not depend on the timing mode, and this one is the fastest.
    arguments = {"--timing", soc::name(soc::TimingMode::off), "--test-samples",
                 std::to_string(request_.data.max_test)};
    add_option(arguments, "--steps",
               request_.inference ? "" : std::to_string(request_.accuracy_steps));
  } else if (request_.inference) {
    arguments = {"--test-samples", std::to_string(samples_for_timing(design.batch))};
  } else {
    arguments = {"--steps", std::to_string(steps_for_timing(design.batch)), "--no-shuffle",
                 "--no-eval"};
  }
  if (const auto limit = request_.simulation.max_time) {
    add_option(arguments, "--max-time", fmt::to_string(*limit));
  }
  return arguments;
}

std::uint64_t Workload::steps_for_timing(std::uint32_t batch) const {
  // Short steps differ more from one another, and cost little, so a point takes more of them.
  constexpr std::uint64_t kEnoughWork = 20'000'000;
  const std::uint64_t work = std::max<std::uint64_t>(plan::multiply_accumulates(network()), 1);
  return request_.steps.value_or(std::clamp<std::uint64_t>(kEnoughWork / work / batch, 6, 32));
}

std::uint32_t Workload::samples_for_timing(std::uint32_t batch) const {
  return std::min<std::uint64_t>(steps_for_timing(batch) * batch, formats::kAllSamples);
}

Arguments Workload::command(const Design& design, Purpose purpose) const {
  Arguments arguments = full_command(design);
  arguments.front() = host::program_path();
  std::ranges::copy(length_options(design, purpose), std::back_inserter(arguments));
  if (const auto limit = request_.simulation.timeout) {
    add_option(arguments, "--timeout", fmt::to_string(*limit));
  }
  return arguments;
}

const std::string& Workload::data_digest(std::uint32_t batch, Purpose purpose,
                                         formats::Notices* notices) {
  formats::DataRequest wanted = request_.data;
  if (purpose == Purpose::time) {
    wanted.max_train = samples_for_timing(batch);
    wanted.max_test = request_.inference ? wanted.max_train : 0;
  }
  if (request_.inference) {
    wanted.max_train = 0;
  }

  std::string& known = data_digests_[{wanted.max_train, wanted.max_test}];
  if (known.empty()) {
    const formats::Dataset data = formats::load_dataset(wanted, network());
    if (purpose == Purpose::accuracy && data.test.count == 0) {
      throw InputError("{} has no test samples to measure accuracy on", wanted.source);
    }
    Digest digest;
    for (const formats::Split* split : {&data.train, &data.test}) {
      digest.add(split->input_bytes()).add(split->truth_bytes());
    }
    for (const formats::ColumnScale& column : data.target_columns) {
      digest.add(fmt::to_string(column.scale));
    }
    known = digest.finish();
    if (notices != nullptr) {
      std::ranges::copy(data.notices, std::back_inserter(*notices));
      std::ranges::copy(data.warnings, std::back_inserter(*notices));
    }
  }
  return known;
}

std::string Workload::key(const Design& design, Purpose purpose) {
  Digest digest;
  digest.add(fixed_digest_).add(data_digest(design.batch, purpose));
  digest.add(std::as_bytes(std::span(design.devices))).add(std::to_string(design.batch));
  digest.add(purpose == Purpose::time ? soc::name(request_.simulation.timing) : "");
  for (const std::string& word : length_options(design, purpose)) {
    digest.add(word);
  }

  const soc::Platform platform(platform_of(design));
  for (const soc::Parameter& parameter : platform.parameters().all()) {
    if (!design.uses(user_of(parameter.key))) {
      continue;
    }
    const std::string value = parameter.get();
    digest.add(parameter.key);
    parameter.is_path && !value.empty() ? digest.add_file(value) : digest.add(value);
  }
  return digest.finish();
}

}  // namespace edgevp::explore
