#include "platform/explore/stress.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "platform/host/console.h"
#include "platform/host/interruption.h"

namespace edgevp::explore {
namespace {

/// Differences smaller than this are within the error of a short run, and decide nothing.
constexpr double kTie = 0.01;

Design under_stress(const Design& design, bool favour_devices, const Workload& workload) {
  const soc::PlatformChoice choice = workload.platform_of(design);
  const soc::Platform platform(choice);
  Design stressed = design;
  for (const soc::Parameter& parameter : platform.parameters().all()) {
    const bool was_given = std::ranges::any_of(choice.settings, [&](const std::string& setting) {
      return setting.starts_with(parameter.key + '=');
    });
    if (parameter.about.trust == soc::Trust::assumed && parameter.better != soc::Better::neither &&
        !was_given) {
      const bool of_device = user_of(parameter.key) != plan::Device::cpu;
      stressed.settings.push_back(turned(parameter, of_device == favour_devices));
    }
  }
  return stressed;
}

std::vector<Point*> choose_for_stress(std::vector<Point>& ranked, std::size_t count) {
  std::vector<Point*> chosen;
  for (Point& point : ranked) {
    if (point.measured.ok() && point.speedup()) {
      chosen.push_back(&point);
    }
  }
  if (chosen.size() > count) {
    const auto distance_from_even = [](const Point* point) {
      const double distance = std::abs(std::log(*point->speedup()));
      return distance < kTie ? HUGE_VAL : distance;
    };
    std::ranges::stable_sort(chosen.begin() + static_cast<std::ptrdiff_t>((count + 1) / 2),
                             chosen.end(), {}, distance_from_even);
    chosen.resize(count);
  }
  return chosen;
}

/// Whether `stressed` is clearly on the other side of 1 from `ratio`.
bool crosses_one(double ratio, double stressed) {
  return (ratio >= 1 && stressed < 1 - kTie) || (ratio < 1 && stressed > 1 + kTie);
}

void compare_verdicts(std::span<Point* const> chosen, std::span<const Measurement> stressed,
                      std::string_view corner) {
  const Point& best = *chosen.front();
  const double best_seconds = stressed.front().step_seconds / best.design.batch;
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    Point& point = *chosen[index];
    const double seconds = stressed[2 * index].step_seconds;
    const double speedup = stressed[2 * index + 1].step_seconds / seconds;
    if (crosses_one(*point.speedup(), speedup)) {
      point.flips->push_back(fmt::format("{} than all-cpu ({:.2f}x) if the assumptions favour {}",
                                         speedup > 1 ? "faster" : "slower", speedup, corner));
    }
    if (seconds / point.design.batch < best_seconds * (1 - kTie)) {
      point.flips->push_back(fmt::format("beats the best if the assumptions favour {}", corner));
      std::string dethroned = fmt::format("not the best if the assumptions favour {}", corner);
      if (std::ranges::count(*best.flips, dethroned) == 0) {
        chosen.front()->flips->push_back(std::move(dethroned));
      }
    }
  }
}

}  // namespace

std::string turned(const soc::Parameter& parameter, bool faster) {
  const bool upwards = faster == (parameter.better == soc::Better::more);
  const double value = parameter.number() * (upwards ? 2 : 0.5);
  return parameter.key + '=' +
         host::spell_quantity(std::clamp(parameter.whole ? std::ceil(value) : value,
                                         parameter.range.min, parameter.range.max),
                              parameter.dimension);
}

void stress_verdicts(std::vector<Point>& ranked, std::size_t count, Laboratory& laboratory) {
  const std::vector<Point*> chosen = choose_for_stress(ranked, count);
  std::vector<Design> designs;
  for (const bool favour_devices : {true, false}) {
    for (const Point* point : chosen) {
      designs.push_back(under_stress(point->design, favour_devices, laboratory.workload()));
      designs.push_back(designs.back().all_cpu());
    }
  }
  const std::vector<Measurement> stressed =
      laboratory.measure(designs, Purpose::time, "testing verdicts");
  const auto failed = std::ranges::find_if_not(stressed, &Measurement::ok);
  if (failed != stressed.end() && !host::interrupted()) {
    host::warning("the verdicts could not be tested against the assumed parameters: " +
                  failed->message);
  }
  if (chosen.empty() || failed != stressed.end()) {
    return;
  }

  for (Point* point : chosen) {
    point->flips.emplace();
  }
  compare_verdicts(chosen, std::span(stressed).first(2 * chosen.size()), "the devices");
  compare_verdicts(chosen, std::span(stressed).last(2 * chosen.size()), "the core");
}

}  // namespace edgevp::explore
