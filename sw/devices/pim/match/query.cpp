// The banks score every window on rounded samples. The core then works out the true distance of
// each window that the rounding could have kept from winning.

#include "sw/devices/pim/match/query.h"

#include <cmath>

#include "sw/devices/pim/match/slices.h"
#include "sw/devices/pim/match/support.h"
#include "sw/devices/pim/match/windows.h"
#include "sw/drivers/monitor.h"

namespace edgevp::match {
namespace {

/// The nearest of the windows that it has been offered; of equals, the first in the series.
class Ranking {
 public:
  Ranking(std::span<const double> series, std::span<const double> query)
      : series_(series), query_(query), length_(query.size()), root_(std::sqrt(length_)) {}

  const Shape& query() const { return query_; }
  Shape window(size_t index) const { return Shape(series_.subspan(index, length_)); }
  const Hit& best() const { return best_; }
  uint32_t offered() const { return offered_; }

  /// `distance` is in units of the root of the length.
  bool would_win(size_t index, double distance) const {
    return distance * root_ < best_.distance + (index < best_.index ? kTie : -kTie) * root_;
  }

  void offer(size_t index) {
    ++offered_;
    const double distance = window(index).distance_to(query_);
    if (would_win(index, distance / root_)) {
      best_ = {distance, static_cast<uint32_t>(index)};
    }
  }

 private:
  std::span<const double> series_;
  Shape query_;
  size_t length_;
  double root_;
  Hit best_{.distance = INFINITY};
  uint32_t offered_ = 0;
};

/// The least that a window's distance can be, over the root of its length, given our kernel's score
/// and the two deviations that it used.
double least_distance(int32_t score, int32_t deviation, int32_t query_deviation) {
  // The statistics and the kernel's products are truncated, which moves the correlation by less
  // than this over the product of the deviations.
  constexpr double kTruncation = 10;
  constexpr double kStatisticUnit = 1 << SEARCH_STATISTIC_BITS;
  constexpr double kScoreUnit = 1 << SEARCH_SCORE_BITS;
  if (deviation == 0 || query_deviation == 0) {
    return 0;
  }
  // Rounding each sample by a half moves a shape by at most one over its deviation.
  const double window_error = kStatisticUnit / deviation;
  const double query_error = kStatisticUnit / query_deviation;
  const double least_score = (score - 1) / kScoreUnit - kTruncation * window_error * query_error;
  return std::max(std::sqrt(2 * std::max(least_score, 0.0)) - window_error - query_error, 0.0);
}

class Search {
 public:
  explicit Search(Job& job)
      : job_(job),
        series_(view<double>(job.series)),
        query_(view<double>(job.query)),
        windows_(series_.size() - query_.size() + 1),
        kernel_(job.kernel.bytes == 0 ? EDGEVP_EMBEDDED_KERNEL(search)
                                      : view<const uint8_t>(job.kernel)),
        is_ours_(kernel_.variable(kTaskletsVariable).exists),
        results_(require("DPU_RESULTS", sizeof(SearchResult))),
        tasklets_(results_.bytes / sizeof(SearchResult)),
        slices_(series_, query_, slice_size(),
                is_ours_ ? Slices::Format::fixed_point : Slices::Format::whole_numbers) {}

  void run() {
    job_.answer.tasklets = tasklets_;
    const pim::Banks banks = start_banks(job_, kernel_, slices_.count());
    send(banks);
    banks.launch().check();
    scale_for_squares(series_);
    scale_for_squares(query_);
    Ranking ranking(series_, query_);
    banks.wait().check();

    offer_winners(banks, ranking);
    if (is_ours_) {
      offer_rivals(banks, ranking);
    }
    job_.answer.best = ranking.best();
    job_.answer.reranked = ranking.offered();
    const std::span shapes = view<double>(job_.shapes);
    ranking.query().copy_to(shapes);
    ranking.window(ranking.best().index).copy_to(shapes.subspan(query_.size()));
  }

 private:
  pim::Variable require(const char* name, size_t bytes) const {
    const pim::Variable variable = kernel_.variable(name);
    if (!variable.exists || variable.bytes < bytes) {
      refuse(
          "the kernel needs a __host variable %s of at least %zu bytes, as PrIM's time-series "
          "kernel has",
          name, bytes);
    }
    return variable;
  }

  /// PrIM's host gives each tasklet a multiple of the query's length, and its kernel relies on it.
  size_t slice_size() const {
    const size_t unit = is_ours_ ? 2 : 2 * pieces(tasklets_ * query_.size(), 2);
    const size_t size = pieces(pieces(windows_, pim::bank_count()), unit) * unit;
    const size_t bytes =
        (Slices::words(size, query_.size()) + (is_ours_ ? size : 0)) * sizeof(int32_t);
    if (const uint32_t room = kernel_.mram_heap().bytes; bytes > room) {
      refuse(
          "a slice of %zu windows needs %zu bytes of MRAM, and a bank has %u; raise pim.banks "
          "(now %u) with --set",
          size, bytes, room, pim::bank_count());
    }
    return size;
  }

  void send(const pim::Banks& banks) const {
    constexpr size_t kArgumentBytes = sizeof(SearchArguments);
    banks
        .scatter(require("DPU_INPUT_ARGUMENTS", kArgumentBytes), slices_.arguments().data(),
                 kArgumentBytes, kArgumentBytes)
        .check();
    const size_t bytes = slices_.images().size_bytes() / banks.size();
    banks.scatter(kernel_.mram_heap(), slices_.images().data(), bytes, bytes).check();
  }

  /// Another kernel's winners are all that is known of its scores, so each of them gets a chance.
  void offer_winners(const pim::Banks& banks, Ranking& ranking) const {
    const std::span results = allocate<SearchResult>(banks.size() * tasklets_);
    const size_t bytes = tasklets_ * sizeof(SearchResult);
    banks.gather(results_, results.data(), bytes, bytes).check();
    abi::match::Answer& answer = job_.answer;
    answer.kernel_score = INT32_MAX;
    for (size_t each = 0; each < results.size(); ++each) {
      const size_t index = each / tasklets_ * slices_.size() + results[each].min_index;
      if (results[each].min_value == INT32_MAX || index >= windows_) {
        continue;
      }
      if (results[each].min_value < answer.kernel_score) {
        answer.kernel_score = results[each].min_value;
        answer.kernel_index = index;
      }
      if (!is_ours_) {
        ranking.offer(index);
      }
    }
    if (answer.kernel_index == kNoWindow) {
      drivers::monitor::fail("no tasklet of the kernel returned one of the %zu windows", windows_);
    }
    if (is_ours_) {
      ranking.offer(answer.kernel_index);
    }
  }

  void offer_rivals(const pim::Banks& banks, Ranking& ranking) const {
    const size_t length = query_.size();
    const std::span scores = allocate<int32_t>(banks.size() * slices_.size());
    const size_t bytes = slices_.size() * sizeof(int32_t);
    const size_t offset = Slices::words(slices_.size(), length) * sizeof(int32_t);
    banks.gather(kernel_.mram_heap() + offset, scores.data(), bytes, bytes).check();

    const int32_t query_deviation = slices_.arguments()[0].query_std;
    const bool query_is_flat = ranking.query().is_flat();
    size_t level_until = 0;  // The end of the run of equal samples in which the window starts.
    for (size_t index = 0; index < windows_; ++index) {
      while (level_until < series_.size() &&
             (level_until <= index || series_[level_until] == series_[index])) {
        ++level_until;
      }
      const bool is_flat = level_until >= index + length;
      const double least =
          is_flat || query_is_flat
              ? (is_flat == query_is_flat ? 0 : 1)
              : least_distance(scores[index], slices_.deviation(index), query_deviation);
      if (index != job_.answer.kernel_index && ranking.would_win(index, least)) {
        ranking.offer(index);
      }
    }
  }

  Job& job_;
  std::span<double> series_;
  std::span<double> query_;
  size_t windows_;
  pim::Kernel kernel_;
  bool is_ours_;
  pim::Variable results_;
  size_t tasklets_;
  Slices slices_;
};

}  // namespace

void find_query(Job& job) {
  Search(job).run();
}

}  // namespace edgevp::match
