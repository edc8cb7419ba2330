#pragma once

#include <variant>

#include "sw/abi/job.h"
#include "sw/nn/arena.h"
#include "sw/nn/backend.h"
#include "sw/nn/runtime/host.h"
#include "sw/plan/placement.h"

/// How a device joins the runtime. Its back end's file defines one object:
///
///     const BackendRegistration kRegistration("pim", pim::kRule, backend<PimBackend>);
namespace edgevp::nn {

template <typename Element>
Element* elements_of(const abi::job::Region& region) {
  return reinterpret_cast<Element*>(static_cast<uintptr_t>(region.address));
}

/// What a back end is made from: one for each device that has a layer. It lasts as long as the job.
struct DeviceContext {
  abi::job::Job& job;
  plan::Device device;
  Arena& arena;
  Host& host;

  const char* name() const { return job.devices[number()].name.data(); }
  /// False if the job only evaluates.
  bool training() const { return job.steps != 0; }
  bool has_layer(uint32_t index) const { return job.placement[index] == device; }
  /// From the device's descriptor on the host.
  const abi::job::DeviceWords& settings() const { return job.device_settings[number()]; }
  /// Saved with each checkpoint, and zero in a new job.
  abi::job::DeviceWords& state() const { return job.progress.device_state[number()]; }
  /// Whether the layer's parameters must come from `draw_parameters`, not from the job.
  bool draws_parameters(uint32_t index) const;

  /// Ends the job with a message that names the layer and the device.
  [[noreturn]] void fail(Status status, uint32_t layer, const char* cause) const;

 private:
  size_t number() const { return static_cast<size_t>(device); }
};

using AnyBackend = std::variant<Backend*, RemoteBackend*>;

/// Makes a back end of a class whose constructor takes the context.
template <typename Kind>
AnyBackend backend(const DeviceContext& context) {
  return &context.arena.create<Kind>(context);
}

/// Makes a back end that needs nothing but a class of layer, whose constructor takes its setup and
/// the context.
template <typename Kind>
AnyBackend backend_of_layers(const DeviceContext& context) {
  struct OfLayers final : Backend {
    explicit OfLayers(const DeviceContext& device) : context(device) {}
    Layer& make_layer(const LayerSetup& setup) override {
      return context.arena.create<Kind>(setup, context);
    }
    const DeviceContext& context;
  };
  return backend<OfLayers>(context);
}

class BackendRegistration {
 public:
  using Factory = AnyBackend (*)(const DeviceContext& context);

  /// Must have static storage.
  BackendRegistration(const char* name, plan::Rule rule, Factory factory);

  /// That of one of the job's devices. The job fails if there is none.
  static const BackendRegistration& of(const abi::job::Job& job, plan::Device device, Host& host);

  const plan::Rule& rule() const { return rule_; }
  AnyBackend make(const DeviceContext& context) const { return factory_(context); }

 private:
  const char* name_;
  plan::Rule rule_;
  Factory factory_;
  const BackendRegistration* earlier_;
};

/// Checks the placement against the rule of each of its devices.
plan::Refusal check_backends(const abi::job::Job& job, Host& host);

}  // namespace edgevp::nn
