// The commands of Passes that deal with losses and errors.

#include <math.h>
#include <stdio.h>

#include <utility>

#include "sw/abi/job.h"
#include "sw/devices/secure/application/passes.h"
#include "sw/nn/scoring.h"

namespace edgevp::secure {

Status Passes::print_loss(Request& request) {
  const auto fields = request.read<abi::secure::CalcLoss>();
  if (fields.passes <= 0 || fields.batch <= 0) {
    return Status::bad_argument;
  }
  if (network_.loss_layers() == 0) {
    return Status::ok;  // DarkneTZ sends the command whatever the partition
  }
  const float loss = network_.graph().take_cost(network_.all_layers(), 0) /
                     (static_cast<float>(fields.passes) * static_cast<float>(fields.batch) *
                      static_cast<float>(network_.loss_layers()));
  const float average = 0.9F * average_loss_.value_or(loss) + 0.1F * loss;
  average_loss_ = average;
  char line[80];
  snprintf(line, sizeof line, "secure: loss %.6g, average %.6g\n", loss, average);
  services_.print(line);
  return Status::ok;
}

Status Passes::take_cost(Request& request) {
  if (network_.ends_network()) {
    return Status::not_permitted;
  }
  request.write(network_.graph().take_cost(network_.all_layers(),
                                           request.read<abi::secure::TakeCost>().total));
  return Status::ok;
}

Status Passes::report_loss(Request& request) {
  const auto fields = request.read<abi::secure::ReportLoss>();
  // Whether a sum overflows must not become a way of measuring the loss.
  constexpr float kLargestEarlierCost = 0x1p100F;
  if (!(fields.divisor >= 1)) {
    return Status::bad_argument;
  }
  const float cost = network_.graph().take_cost(network_.all_layers(), fields.earlier_cost);
  if (!(fabsf(fields.earlier_cost) < kLargestEarlierCost) || __builtin_isfinite(cost) == 0) {
    return Status::not_finite;
  }
  services_.report(abi::job::kLossFigure, cost / fields.divisor);
  return Status::ok;
}

Status Passes::add_error(Request& request) {
  if (!network_.ends_network() || !has_output() || !has_truth_) {
    return Status::bad_order;
  }
  constexpr std::size_t kScales = sizeof(abi::secure::AddError);
  const std::uint32_t samples = request.read<abi::secure::AddError>().samples;
  if (samples > samples_) {
    return Status::bad_argument;
  }
  float* scales = nullptr;
  if (const Fragment fragment = Fragment::incoming(request, request.buffer_bytes(kScales));
      fragment.total != 0) {
    if (fragment.total != sizeof(float) * output_.shape.size()) {
      return Status::bad_length;
    }
    if (const Status status =
            transfer_.admit(request.command(), fragment, abi::secure::kSmallBuffer);
        status != Status::ok) {
      return status;
    }
    scales = staging_for(output_).data;
    request.read_buffer(scales + fragment.offset / sizeof(float), kScales, fragment.bytes);
    if (!fragment.is_last()) {
      return Status::ok;
    }
  }
  squared_error_ += nn::squared_error(output_, network_.truth(), scales, samples);
  return Status::ok;
}

Status Passes::report_rmse(Request& request) {
  const std::uint64_t values = request.read<abi::secure::ReportRmse>().values;
  if (values == 0) {
    return Status::bad_argument;
  }
  services_.report(abi::job::kRmseFigure,
                   sqrt(std::exchange(squared_error_, 0) / static_cast<double>(values)));
  return Status::ok;
}

}  // namespace edgevp::secure
