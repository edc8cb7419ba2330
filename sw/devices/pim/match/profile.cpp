// Every bank gets the whole series and an equal share of the distance matrix's diagonals. The core
// takes each window's best neighbour over the banks, and works out its distance.

#include "sw/devices/pim/match/profile.h"

#include <cmath>

#include "sw/devices/pim/kernels/match.h"
#include "sw/devices/pim/match/support.h"
#include "sw/devices/pim/match/windows.h"

namespace edgevp::match {
namespace {

std::span<const ProfileWindow> describe_windows(std::span<const double> series, size_t length) {
  const std::span windows = allocate<ProfileWindow>(series.size() - length + 1);
  for_each_window(series, length, [&](size_t index, Moments moments) {
    const double norm = std::sqrt(moments.squares);
    ProfileWindow& window = windows[index];
    window.centre = moments.centre;
    window.inverse_norm = norm == 0 ? 0 : 1 / norm;
    window.level = window.step_level = norm == 0 ? PROFILE_FLAT_LEVEL : std::ilogb(norm);
    if (index > 0) {
      const ProfileWindow& previous = windows[index - 1];
      const double newest = series[index + length - 1];
      window.change = (newest - series[index - 1]) / 2;
      window.excess = newest - series[index] - window.centre - previous.centre;
      window.step_level = std::max(window.level, previous.level);
    }
  });
  return windows;
}

/// A piece at a time, because each bank has a neighbour for every window.
void keep_nearest(const pim::Banks& banks, const pim::Variable& from,
                  std::span<ProfileNeighbour> nearest) {
  const size_t piece = std::min<size_t>(nearest.size(), 2048);
  const std::span found = allocate<ProfileNeighbour>(banks.size() * piece);
  for (size_t first = 0; first < nearest.size(); first += piece) {
    const std::span part = nearest.subspan(first, std::min(piece, nearest.size() - first));
    const size_t bytes = part.size_bytes();
    banks.gather(from + first * sizeof(ProfileNeighbour), found.data(), bytes, bytes).check();
    const ProfileNeighbour* next = found.data();
    for (uint32_t bank = 0; bank < banks.size(); ++bank) {
      for (ProfileNeighbour& best : part) {
        best = is_nearer(*next, best) != 0 ? *next : best;
        ++next;
      }
    }
  }
}

std::span<const ProfileNeighbour> find_neighbours(Job& job, std::span<const double> series) {
  const std::span windows = describe_windows(series, job.window);
  const std::span nearest = allocate<ProfileNeighbour>(windows.size());
  const ProfileArguments shared{
      .window_length = job.window,
      .window_count = static_cast<uint32_t>(windows.size()),
      .first_diagonal = job.exclusion + 1,
      .diagonal_step = std::min<uint32_t>(pim::bank_count(), windows.size() - job.exclusion - 1),
      .windows = static_cast<uint32_t>(series.size_bytes()),
      .neighbours = static_cast<uint32_t>(series.size_bytes() + windows.size_bytes())};
  const std::span arguments = allocate<ProfileArguments>(shared.diagonal_step);
  for (uint32_t bank = 0; bank < arguments.size(); ++bank) {
    arguments[bank] = shared;
    arguments[bank].first_diagonal += bank;
  }

  const pim::Kernel kernel(EDGEVP_EMBEDDED_KERNEL(profile));
  const pim::Variable heap = kernel.mram_heap();
  const pim::Banks banks = start_banks(job, kernel, arguments.size());
  banks
      .scatter(kernel.variable("PROFILE_ARGUMENTS"), arguments.data(), sizeof shared, sizeof shared)
      .check();
  banks.broadcast(heap, series.data(), series.size_bytes()).check();
  banks.broadcast(heap + shared.windows, windows.data(), windows.size_bytes()).check();
  banks.broadcast(heap + shared.neighbours, nearest.data(), nearest.size_bytes()).check();
  banks.run().check();
  keep_nearest(banks, heap + shared.neighbours, nearest);
  return nearest;
}

}  // namespace

void find_profile(Job& job) {
  const std::span series = view<double>(job.series);
  scale_for_squares(series);
  const std::span nearest = find_neighbours(job, series);

  const auto shape = [&](size_t index) { return Shape(series.subspan(index, job.window)); };
  const double tie = kTie * std::sqrt(job.window);
  const std::span profile = view<Hit>(job.profile);
  Hit motif{.distance = INFINITY};
  Hit discord{.distance = -INFINITY};
  for (uint32_t index = 0; index < profile.size(); ++index) {
    if (nearest[index].likeness == 0) {
      profile[index] = {.distance = INFINITY};
      continue;
    }
    const double distance = shape(index).distance_to(shape(nearest[index].index));
    profile[index] = {distance, nearest[index].index};
    motif = distance < motif.distance - tie ? Hit{distance, index} : motif;
    discord = distance > discord.distance + tie ? Hit{distance, index} : discord;
  }

  const uint32_t neighbour = profile[motif.index].index;
  job.answer.best = motif;
  job.answer.neighbour = neighbour;
  job.answer.discord = discord;
  const std::span shapes = view<double>(job.shapes);
  shape(neighbour).copy_to(shapes);
  shape(motif.index).copy_to(shapes.subspan(job.window));
}

}  // namespace edgevp::match
