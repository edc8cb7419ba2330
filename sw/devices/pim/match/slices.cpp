#include "sw/devices/pim/match/slices.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "sw/devices/pim/match/support.h"
#include "sw/devices/pim/match/windows.h"

namespace edgevp::match {

Slices::Slices(std::span<const double> series, std::span<const double> query, size_t size,
               Format format)
    : size_(size),
      format_(format),
      query_(allocate<int32_t>(query.size())),
      arguments_(allocate<SearchArguments>(pieces(series.size() - query.size() + 1, size))),
      images_(allocate<int32_t>(count() * words(size, query.size()))) {
  SearchArguments arguments{.query_length = static_cast<uint32_t>(query.size()),
                            .slice_per_dpu = static_cast<uint32_t>(size)};
  quantize(query, query_);
  describe(query_, &arguments.query_mean, &arguments.query_std);
  if (format == Format::whole_numbers) {
    arguments.query_std = std::max(arguments.query_std, 1);
  }
  for (uint32_t bank = 0; bank < count(); ++bank) {
    const std::span rest = series.subspan(bank * size);
    fill(bank, rest.first(std::min(rest.size(), size + query.size())), arguments);
  }
}

void Slices::quantize(std::span<const double> from, std::span<int32_t> to) const {
  const auto [low, high] = std::ranges::minmax(from);
  const double limit = format_ == Format::fixed_point
                           ? SEARCH_MAX_SAMPLE
                           : std::floor(std::sqrt(INT32_MAX / static_cast<double>(query_.size())));
  const bool stays = format_ == Format::whole_numbers && low >= -limit && high <= limit &&
                     std::ranges::all_of(from, [](double x) { return x == std::floor(x); });
  const double origin = stays ? 0 : low / 2;
  // In halves, because the range of the doubles is twice the largest.
  const double factor = stays ? 2 : std::min(limit / (high / 2 - low / 2), DBL_MAX);
  std::ranges::transform(from, to.begin(), [&](double value) {
    return static_cast<int32_t>(std::round((value / 2 - origin) * factor));
  });
}

void Slices::describe(std::span<const int32_t> samples, int32_t* means, int32_t* deviations) const {
  const double unit = format_ == Format::fixed_point ? 1 << SEARCH_STATISTIC_BITS : 1;
  const double share = 1 / static_cast<double>(query_.size());
  // A statistic that is a whole number must not be truncated to the one below.
  const auto truncate = [unit](double value) {
    return static_cast<int32_t>(value * unit * (1 + 0x1p-40));
  };
  for_each_window(samples, query_.size(), [&](size_t index, Moments moments) {
    means[index] = truncate(samples[index] + moments.centre);
    deviations[index] = truncate(std::sqrt(moments.squares * share));
  });
}

void Slices::fill(uint32_t bank, std::span<const double> samples, SearchArguments arguments) {
  const size_t array = size_ + query_.size();
  std::ranges::copy(query_, image(bank).begin());
  const std::span arrays = image(bank).last(3 * array);
  quantize(samples, arrays);
  describe(arrays.first(samples.size()), &arrays[array], &arrays[2 * array]);
  if (format_ == Format::whole_numbers) {
    // Flat windows and the padding then correlate with nothing.
    std::ranges::replace(arrays.last(array), 0, INT32_MAX / arguments.query_std);
  }
  arguments.ts_length = samples.size();
  arguments_[bank] = arguments;
}

}  // namespace edgevp::match
