#include "sw/devices/secure/application/session.h"

#include <algorithm>

namespace edgevp::secure {
namespace {

using PassCommand = Status (Passes::*)(Request&);

PassCommand pass_command(Command command) {
  switch (command) {
    case Command::net_truth:
      return &Passes::receive_truth;
    case Command::forward:
      return &Passes::forward;
    case Command::forward_back:
    case Command::backward_back_add:
      return &Passes::send_output;
    case Command::output_return:
      return &Passes::send_top_classes;
    case Command::backward_back:
      return &Passes::receive_delta;
    case Command::backward:
      return &Passes::backward;
    case Command::backward_add:
      return &Passes::send_input_delta;
    case Command::update:
      return &Passes::update;
    case Command::calc_loss:
      return &Passes::print_loss;
    case Command::take_cost:
      return &Passes::take_cost;
    case Command::report_loss:
      return &Passes::report_loss;
    case Command::add_error:
      return &Passes::add_error;
    case Command::report_rmse:
      return &Passes::report_rmse;
    case Command::put_tensor:
      return &Passes::put_tensor;
    case Command::get_tensor:
      return &Passes::get_tensor;
    case Command::run_forward:
      return &Passes::run_forward;
    case Command::run_backward:
      return &Passes::run_backward;
    default:
      return nullptr;
  }
}

bool is_known(Command command) {
  return (command >= Command::make_network && command <= Command::make_avg) ||
         (command >= Command::reset && command <= Command::run_backward);
}

}  // namespace

Session::Built::Built(Session& session)
    : network(session.builder_->design(), session.builder_->need(), session.heap_, session.marker_),
      parameters(network, session.transfer_, session.services_),
      passes(network, session.transfer_, session.services_, session.marker_) {}

Status Session::handle(abi::secure::Message& message) {
  Request request(message, statistics_);
  transfer_.begin_message();
  const Status status = execute(request);
  request.answer(status);

  ++statistics_.calls;
  if (status != Status::ok) {
    ++statistics_.refused_calls;
    transfer_.abandon();
  }
  if (built_) {
    statistics_.peak_bytes = std::max(statistics_.peak_bytes, built_->network.arena().peak_bytes());
  }
  return status;
}

template <typename Fields>
Status Session::start(const Request& request) {
  const auto fields = request.read<Fields>();
  const Status status = Builder::check(fields);
  if (status == Status::ok) {
    built_.reset();
    builder_.emplace(fields, heap_.size());
  }
  return status;
}

Status Session::execute(Request& request) {
  switch (request.command()) {
    case Command::make_network:
      return start<abi::secure::MakeNetwork>(request);
    case Command::make_graph:
      return start<abi::secure::MakeGraph>(request);
    case Command::reset:
      built_.reset();
      builder_.reset();
      return Status::ok;
    default:
      break;
  }
  if (!is_known(request.command())) {
    return Status::unknown_command;
  }
  if (!builder_) {
    return Status::bad_order;
  }
  if (const std::optional<LayerRequest> layer = read_layer_request(request)) {
    return after_layer(builder_->add_to_chain(*layer), request);
  }
  switch (request.command()) {
    case Command::add_layer:
      return after_layer(builder_->add_to_graph(request), request);
    case Command::workspace_network:
      return Status::ok;  // and ignored: activations must not pass through normal memory
    case Command::configure:
      return builder_->configure(request.read<abi::secure::Configure>());
    case Command::layer_rate:
      return builder_->set_next_rate(request.read<abi::secure::LayerRate>().multiplier);
    default:
      return built_ ? execute_on(*built_, request) : Status::bad_order;
  }
}

Status Session::execute_on(Built& built, Request& request) {
  if (request.command() == Command::trans_wei) {
    const Status status = built.parameters.load(request);
    if (status == Status::ok) {
      built.passes.forget_pass();
    }
    return status;
  }
  if (built.parameters.has_torn_array()) {
    return Status::bad_order;
  }
  return request.command() == Command::save_wei
             ? built.parameters.save(request)
             : (built.passes.*pass_command(request.command()))(request);
}

Status Session::after_layer(Status status, Request& request) {
  if (status == Status::out_of_memory) {
    request.write(abi::secure::Shortage{builder_->need().total(), heap_.size()});
  } else if (status == Status::ok && builder_->is_complete()) {
    marker_.enable(builder_->design().marks_layers);
    built_.emplace(*this).network.account(statistics_);
  }
  return status;
}

}  // namespace edgevp::secure
