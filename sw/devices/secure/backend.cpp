// The `secure` device: the run's layers live in the secure world, and this is their client.

#include <string.h>

#include <algorithm>

#include "sw/devices/secure/abi/sealed.h"
#include "sw/devices/secure/client/client.h"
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

alignas(64) wire::Message secure_message;

std::span<float> values_of(const Tensor& tensor) {
  return {tensor.data, tensor.size()};
}

class SecureBackend final : public Backend, public Concealed {
 public:
  explicit SecureBackend(const RunContext& run)
      : job_(run.job),
        network_(run.job.network),
        host_(run.host),
        layers_(run.layers),
        training_(run.training()) {
    const bool takes_delta = plan::layer_use(network_, layers_.first, training_).input_delta;
    output_ = Tensor::allocate(run.arena, network_.layers[last()].output, network_.batch, layout());
    if (takes_delta) {
      input_delta_ = Tensor::allocate(run.arena, network_.layers[layers_.first].input,
                                      network_.batch, layout());
    }
    make_run();
    load_state(run);
    // Training for no steps never asks for the state, yet it ends with weights.
    if (!training_ && job_.momentum.bytes != 0) {
      save_state();
    }
  }

  Layout layout() const override { return Layout::nchw; }
  Concealed* concealed() override { return ends_network() ? this : nullptr; }

  Tensor forward(const Tensor& input, const Pass& pass) override {
    mark_handover(Phase::forward, layers_.first);
    if (pass.training && has_loss_) {
      require(client_.send_truth(values_of(pass.truth)), "take the truth");
    }
    require(client_.forward(values_of(input), pass.training), "run the forward pass");
    if (ends_network()) {
      return {};
    }
    require(client_.fetch(Command::forward_back, values_of(output_)), "return the output");
    return output_;
  }

  Tensor backward(const Tensor& /*input*/, const Tensor& delta, const Pass& /*pass*/) override {
    mark_handover(Phase::backward, last());
    if (delta) {
      require(client_.send_delta(values_of(delta)), "take the delta");
    }
    require(client_.backward(), "run the backward pass");
    if (input_delta_) {
      require(client_.fetch_input_delta(values_of(input_delta_)), "return the delta");
    }
    return input_delta_;
  }

  void update(const Update& update) override {
    if (has_weights_) {
      mark_handover(Phase::update, last());
      const wire::Update fields{.samples = static_cast<int32_t>(update.samples),
                                .step = static_cast<int32_t>(update.step),
                                .learning_rate = update.rate,
                                .momentum = update.momentum,
                                .decay = update.decay};
      require(client_.send(Command::update, fields), "update its weights");
    }
  }

  float take_cost(float total) override {
    if (!has_loss_) {
      return total;
    }
    require(client_.send(Command::take_cost, wire::TakeCost{total}), "return its cost");
    return client_.answer<wire::TakeCost>().total;
  }

  void save_state() override {
    uint64_t used = 0;
    plan::for_each_array(network_, layers_, training_, [&](const ArrayName& name) {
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
    require(client_.fetch(Command::output_return, values_of(output_)), "return the top classes");
    nn::top_classes(output_, classes);
  }

  void add_squared_error(const Tensor& truth, const float* scales, uint32_t samples) override {
    convert(truth, output_);
    require(client_.send_truth(values_of(output_)), "take the truth");
    require(client_.add_error(samples, {scales, scales != nullptr ? output_.shape.size() : 0}),
            "score the batch");
  }

  void report_rmse(uint64_t values) override {
    require(client_.send(Command::report_rmse, wire::ReportRmse{values}), "report the RMSE");
  }

 private:
  uint32_t last() const { return layers_.end - 1; }
  bool ends_network() const { return layers_.end == network_.layer_count; }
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

  void make_run() {
    using wire::Configure;
    const wire::MakeNetwork network{.layers = static_cast<int32_t>(layers_.count()),
                                    .batch = static_cast<int32_t>(network_.batch),
                                    .subdivisions = static_cast<int32_t>(network_.subdivisions)};
    require(client_.send(Command::make_network, network), "start");
    const Configure settings{.version = wire::kProtocolVersion,
                             .flags = Configure::kMarkLayers |
                                      (training_ ? Configure::kTraining : 0) |
                                      (input_delta_ ? Configure::kInputDelta : 0) |
                                      (ends_network() ? Configure::kEndsNetwork : 0),
                             .first_layer = layers_.first,
                             .first_backward_layer = plan::first_backward_layer(network_),
                             .seed = job_.seed,
                             .first_pass = job_.progress.steps * network_.subdivisions};
    require(client_.send(Command::configure, settings), "start");
    for (const plan::Layer& layer :
         network_.used_layers().subspan(layers_.first, layers_.count())) {
      require(client_.make_layer(layer, network_.batch), "make its layers");
      has_loss_ = has_loss_ || layer.has_loss();
      has_weights_ = has_weights_ || layer.has_weights();
    }
  }

  /// A sealed array wins over a plain one, and a plain one is erased once it is across.
  void load_state(const RunContext& run) {
    const bool resumes = job_.start == Start::resume;
    const std::span region(sealed(), std::min(job_.progress.sealed_bytes, job_.sealed.bytes));
    const bool with_momentum = training_ && job_.progress.steps != 0;
    plan::for_each_array(network_, layers_, with_momentum, [&](const ArrayName& name) {
      if (run.draws_parameters(name.layer)) {
        return;
      }
      if (const std::span chunks = abi::sealed::find_chunks(region, name); !chunks.empty()) {
        require(client_.load_sealed(array_of(name), chunks.data()), "load sealed weights");
        return;
      }
      if (resumes) {
        host_.fail(Status::refused, "the checkpoint lacks the sealed state of layer %u",
                   name.layer);
      }
      float* values = elements_of<float>(job_.parameters) + plan::array_offset(network_, name);
      require(client_.load_plain(array_of(name), values), "load weights");
      memset(values, 0, sizeof(float) * name.floats);
    });
  }

  Client::Array array_of(const ArrayName& name) const {
    return {name.layer - layers_.first, static_cast<char>(name.letter),
            static_cast<uint32_t>(name.floats)};
  }

  abi::job::Job& job_;
  const plan::Network& network_;
  Host& host_;
  plan::LayerRange layers_;
  bool training_;
  Client client_{secure_message, tee_client::invoke};
  bool has_loss_ = false;
  bool has_weights_ = false;
  Tensor output_;  ///< If the run ends the network, it carries top classes and truth instead.
  Tensor input_delta_;
};

const BackendRegistration kSecureRegistration(plan::Device::secure,
                                              [](const RunContext& run) -> Backend& {
                                                return run.arena.create<SecureBackend>(run);
                                              });

}  // namespace
}  // namespace edgevp::nn
