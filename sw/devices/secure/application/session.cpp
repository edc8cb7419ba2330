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
    default:
      return nullptr;
  }
}

bool is_known(Command command) {
  return (command >= Command::make_network && command <= Command::make_avg) ||
         (command >= Command::reset && command <= Command::report_rmse);
}

}  // namespace

Session::Run::Run(Session& session, std::uint32_t layers, std::uint32_t batch)
    : network(session.heap_, layers, batch, session.marker_),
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
  if (run_) {
    statistics_.peak_bytes = std::max(statistics_.peak_bytes, run_->network.arena().peak_bytes());
  }
  return status;
}

Status Session::execute(Request& request) {
  if (!is_known(request.command())) {
    return Status::unknown_command;
  }
  if (request.command() == Command::make_network) {
    return make_network(request);
  }
  if (request.command() == Command::reset) {
    run_.reset();
    return Status::ok;
  }
  return run_ ? execute_on(*run_, request) : Status::bad_order;
}

Status Session::make_network(const Request& request) {
  const auto fields = request.read<abi::secure::MakeNetwork>();
  const auto layers = static_cast<std::uint32_t>(fields.layers);
  const auto batch = static_cast<std::uint32_t>(fields.batch);
  if (layers == 0 || layers > plan::kMaxLayers || batch == 0 || batch > plan::kMaxBatch) {
    return Status::bad_argument;
  }
  run_.emplace(*this, layers, batch);
  marker_.enable(false);
  return Status::ok;
}

Status Session::execute_on(Run& run, Request& request) {
  if (const std::optional<LayerRequest> layer = read_layer_request(request)) {
    return add_layer(run.network, *layer, request);
  }
  switch (request.command()) {
    case Command::workspace_network:
      return Status::ok;  // and ignored: activations must not pass through normal memory
    case Command::configure:
      return run.network.configure(request.read<abi::secure::Configure>());
    case Command::layer_rate:
      return run.network.set_next_rate(request.read<abi::secure::LayerRate>().multiplier);
    default:
      break;
  }
  if (!run.network.is_complete()) {
    return Status::bad_order;
  }
  if (request.command() == Command::trans_wei) {
    const Status status = run.parameters.load(request);
    if (status == Status::ok) {
      run.passes.forget_pass();
    }
    return status;
  }
  if (run.parameters.has_torn_array()) {
    return Status::bad_order;
  }
  return request.command() == Command::save_wei
             ? run.parameters.save(request)
             : (run.passes.*pass_command(request.command()))(request);
}

Status Session::add_layer(Network& network, const LayerRequest& layer, Request& request) {
  std::uint64_t needed = 0;
  const Status status = network.add_layer(layer, needed);
  if (status == Status::out_of_memory) {
    request.write(abi::secure::Shortage{needed, heap_.size()});
  } else if (status == Status::ok) {
    marker_.enable(network.has_flag(abi::secure::Configure::kMarkLayers));
    statistics_.first_layer = network.settings().first_layer;
    statistics_.layers = network.entries().size();
    statistics_.layer_bytes[statistics_.layers - 1] = network.entries().back().bytes;
  }
  return status;
}

}  // namespace edgevp::secure
