// The `secure` device: its layers live in the secure world, and this is their client.

#include <string.h>

#include <algorithm>

#include "sw/devices/secure/abi/sealed.h"
#include "sw/devices/secure/client/client.h"
#include "sw/devices/secure/rule.h"
#include "sw/nn/kernels/copy.h"
#include "sw/nn/runtime/registry.h"
#include "sw/nn/scoring.h"
#include "sw/plan/parameter_arrays.h"

namespace edgevp::nn {
namespace {

namespace wire = abi::secure;
using abi::job::Start;
using plan::ArrayName;
using tee_client::Client;
using wire::Command;
using wire::TensorName;

/// Vector loops read past the end of a fragment.
struct alignas(64) {
  wire::Message message;
  std::byte slack[plan::kBlockSlack];
} shared;

std::span<float> values_of(const Tensor& tensor) {
  return {tensor.data, tensor.size()};
}

void add_all(float* to, const float* from, size_t count) {
  add_to(to, from, count);
}

class SecureBackend final : public RemoteBackend, public Concealed {
 public:
  explicit SecureBackend(const DeviceContext& device)
      : job_(device.job),
        network_(device.job.network),
        host_(device.host),
        part_(plan::layers_on(network_, job_.placement, device.device)),
        training_(device.training()) {
    const uint32_t runs = wire::count_runs(network_, part_);
    runs_ = {device.arena.allocate<wire::Run>(runs), runs};
    wire::plan_runs(network_, part_, training_, runs_.data());
    if (concealed() != nullptr) {
      top_classes_ =
          Tensor::allocate(device.arena, {network_.outputs(), 1, 1}, network_.batch, Layout::nchw);
    }
    make_graph();
    load_state(device);
    // Training for no steps never asks for the state, yet it ends with weights.
    if (!training_ && job_.momentum.bytes != 0) {
      save_state();
    }
  }

  Concealed* concealed() override { return wire::ends_network(network_, part_) ? this : nullptr; }

  void forward(plan::LayerRange layers, Graph& graph, const Pass& pass) override {
    mark_handover(Phase::forward, layers.first);
    const wire::Run& run = run_of(layers);
    if (pass.training && has_loss_ && &run == &runs_.front()) {
      put_truth(pass.truth);
    }
    wire::for_each_tensor(network_, run.inputs, [&](uint32_t layer) {
      require(client_.put_tensor({TensorName::output, layer}, values_of(graph.output(layer))),
              "take an input");
    });
    require(client_.send(Command::run_forward, wire::RunLayers{layers.first, pass.training}),
            "run the forward pass");
    wire::for_each_tensor(network_, run.outputs, [&](uint32_t layer) {
      require(client_.get_tensor({TensorName::output, layer}, values_of(graph.output(layer)), copy),
              "return an output");
    });
  }

  void backward(plan::LayerRange layers, Graph& graph, const Pass& /*pass*/) override {
    mark_handover(Phase::backward, layers.end - 1);
    const wire::Run& run = run_of(layers);
    wire::for_each_tensor(network_, run.deltas_in, [&](uint32_t layer) {
      const Tensor delta = graph.delta(layer);
      require(client_.put_tensor({TensorName::delta, layer}, values_of(delta)), "take a delta");
      if (layer < layers.first) {
        fill(delta.data, delta.size(), 0);
      }
    });
    require(client_.send(Command::run_backward, wire::RunLayers{layers.first, 1}),
            "run the backward pass");
    wire::for_each_tensor(network_, run.deltas_out, [&](uint32_t layer) {
      require(
          client_.get_tensor({TensorName::delta, layer}, values_of(graph.delta(layer)), add_all),
          "return a delta");
    });
  }

  void update(const Update& update) override {
    if (learns_) {
      mark_handover(Phase::update, runs_.back().layers.end - 1);
      const wire::Update fields{.samples = static_cast<int32_t>(update.samples),
                                .step = static_cast<int32_t>(update.step),
                                .learning_rate = update.rate,
                                .momentum = update.momentum,
                                .decay = update.decay,
                                .b2 = update.square_momentum,
                                .eps = update.epsilon};
      require(client_.send(Command::update, fields), "update its weights");
    }
  }

  float take_cost(plan::LayerRange layers, float total) override {
    if (std::ranges::none_of(network_.used_layers().subspan(layers.first, layers.count()),
                             &plan::Layer::has_loss)) {
      return total;
    }
    require(client_.send(Command::take_cost, wire::TakeCost{total}), "return its cost");
    return client_.answer<wire::TakeCost>().total;
  }

  void save_state() override {
    uint64_t used = 0;
    plan::for_each_array_of(network_, part_, training_, [&](const ArrayName& name) {
      const uint64_t bytes = sizeof name + abi::sealed::bytes_for(name.floats);
      if (bytes > job_.sealed.bytes - used) {
        host_.fail(Status::refused, "the job's region for sealed weights is too small");
      }
      memcpy(sealed() + used, &name, sizeof name);
      require(client_.save_sealed(array_of(name), sealed() + used + sizeof name), "seal weights");
      used += bytes;
    });
    job_.progress.sealed_bytes = used;
  }

  bool report_loss(float earlier_cost, float divisor) override {
    const wire::Status status =
        client_.send(Command::report_loss, wire::ReportLoss{earlier_cost, divisor});
    if (status != wire::Status::not_finite) {
      require(status, "report the loss");
    }
    return status == wire::Status::ok;
  }

  void top_classes(uint32_t* classes) override {
    require(client_.fetch(Command::output_return, values_of(top_classes_)),
            "return the top classes");
    nn::top_classes(top_classes_, classes);
  }

  void add_squared_error(const Tensor& truth, const float* scales, uint32_t samples) override {
    put_truth(truth);
    require(client_.add_error(samples, {scales, scales != nullptr ? network_.outputs() : 0}),
            "score the batch");
  }

  void report_rmse(uint64_t values) override {
    require(client_.send(Command::report_rmse, wire::ReportRmse{values}), "report the RMSE");
  }

 private:
  const wire::Run& run_of(plan::LayerRange layers) const {
    return *std::ranges::find(runs_, layers, &wire::Run::layers);
  }

  void put_truth(const Tensor& truth) {
    require(client_.put_tensor({TensorName::truth}, values_of(truth)), "take the truth");
  }

  std::byte* sealed() const { return elements_of<std::byte>(job_.sealed); }

  void mark_handover(Phase phase, uint32_t layer) {
    host_.mark(phase, static_cast<int>(layer), true);
  }

  void require(wire::Status status, const char* task) {
    if (status == wire::Status::ok) {
      return;
    }
    Status outcome = status == wire::Status::device_error ? Status::device_error : Status::refused;
    outcome = status == wire::Status::out_of_memory ? Status::out_of_memory : outcome;
    host_.fail(outcome, "the secure world cannot %s: %s", task, describe(status));
  }

  void make_graph() {
    using wire::Configure;
    const wire::MakeGraph fields{
        .version = abi::job::kVersion,
        .flags = Configure::kMarkLayers | (training_ ? Configure::kTraining : 0),
        .layers = network_.layer_count,
        .batch = network_.batch,
        .channels = network_.input.channels,
        .height = network_.input.height,
        .width = network_.input.width,
        .mixes_samples = network_.mixes_samples,
        .optimizer = static_cast<uint32_t>(network_.schedule.optimizer),
        .seed = job_.seed,
        .first_pass = job_.progress.steps * network_.subdivisions};
    require(client_.send(Command::make_graph, fields), "start");
    for (uint32_t index = 0; index < network_.layer_count; ++index) {
      const plan::Layer& layer = network_.layers[index];
      require(client_.add_layer(layer, part_[index]), "make its layers");
      has_loss_ = has_loss_ || (part_[index] && layer.has_loss());
      learns_ = learns_ || (part_[index] && plan::learnt_count(layer) != 0);
    }
  }

  /// A sealed array wins over a plain one, and a plain one is erased once it is across.
  void load_state(const DeviceContext& device) {
    const bool resumes = job_.start == Start::resume;
    const std::span region(sealed(), std::min(job_.progress.sealed_bytes, job_.sealed.bytes));
    const bool with_state = training_ && job_.progress.steps != 0;
    plan::for_each_array_of(network_, part_, with_state, [&](const ArrayName& name) {
      if (device.draws_parameters(name.layer)) {
        return;
      }
      if (const std::span chunks = abi::sealed::find_chunks(region, name); !chunks.empty()) {
        require(client_.load_sealed(array_of(name), chunks.data()), "load sealed weights");
        return;
      }
      if (resumes || plan::state_array_of(static_cast<char>(name.letter))) {
        host_.fail(Status::refused, "the checkpoint lacks the sealed state of layer %u",
                   name.layer);
      }
      float* values = elements_of<float>(job_.parameters) + plan::array_offset(network_, name);
      require(client_.load_plain(array_of(name), values), "load weights");
      memset(values, 0, sizeof(float) * name.floats);
    });
  }

  Client::Array array_of(const ArrayName& name) const {
    return {name.layer, static_cast<char>(name.letter), static_cast<uint32_t>(name.floats)};
  }

  abi::job::Job& job_;
  const plan::Network& network_;
  Host& host_;
  plan::LayerSet part_;
  std::span<wire::Run> runs_;
  bool training_;
  Client client_{shared.message, tee_client::invoke};
  bool has_loss_ = false;
  bool learns_ = false;
  Tensor top_classes_;
};

const BackendRegistration kRegistration("secure", secure::kRule, backend<SecureBackend>);

}  // namespace
}  // namespace edgevp::nn
