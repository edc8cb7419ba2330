/// Any socket of the base protocol, whatever its width and however many others it may be bound to.
#pragma once

#include <tlm_utils/passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <functional>
#include <memory>
#include <string_view>

#include "models/common/kernel.h"

namespace edgevp::bus {

/// Joins sockets of two widths. On a little-endian host, a payload is the same at any width.
template <unsigned kInputBits, unsigned kOutputBits>
class WidthAdapter : public sc_core::sc_module {
 public:
  tlm_utils::passthrough_target_socket<WidthAdapter, kInputBits> input{"input"};
  tlm_utils::simple_initiator_socket<WidthAdapter, kOutputBits> output{"output"};

  explicit WidthAdapter(const sc_core::sc_module_name& name) : sc_module(name) {
    input.register_b_transport(this, &WidthAdapter::transport);
    input.register_nb_transport_fw(this, &WidthAdapter::forward);
    input.register_transport_dbg(this, &WidthAdapter::debug);
    input.register_get_direct_mem_ptr(this, &WidthAdapter::direct);
    output.register_nb_transport_bw(this, &WidthAdapter::backward);
    output.register_invalidate_direct_mem_ptr(this, &WidthAdapter::invalidate);
  }

 private:
  using Transaction = tlm::tlm_generic_payload;

  void transport(Transaction& payload, sc_core::sc_time& delay) {
    output->b_transport(payload, delay);
  }
  tlm::tlm_sync_enum forward(Transaction& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    return output->nb_transport_fw(payload, phase, delay);
  }
  tlm::tlm_sync_enum backward(Transaction& payload, tlm::tlm_phase& phase,
                              sc_core::sc_time& delay) {
    return input->nb_transport_bw(payload, phase, delay);
  }
  unsigned debug(Transaction& payload) { return output->transport_dbg(payload); }
  bool direct(Transaction& payload, tlm::tlm_dmi& dmi) {
    return output->get_direct_mem_ptr(payload, dmi);
  }
  void invalidate(sc_dt::uint64 first, sc_dt::uint64 last) {
    input->invalidate_direct_mem_ptr(first, last);
  }
};

inline constexpr unsigned kSocketBits = 32;

struct TargetSocket {
  template <unsigned kBits>
  TargetSocket(tlm::tlm_base_target_socket_b<kBits>& target) {
    if constexpr (kBits == kSocketBits) {
      socket = &target;
    } else {
      auto made = std::make_shared<WidthAdapter<kSocketBits, kBits>>(
          sc_core::sc_gen_unique_name("target_width"));
      made->output.bind(target);
      socket = &made->input;
      adapter = std::move(made);
    }
  }

  tlm::tlm_base_target_socket_b<kSocketBits>* socket = nullptr;
  std::shared_ptr<sc_core::sc_module> adapter;
};

struct InitiatorSocket {
  template <unsigned kBits, int kTargets, sc_core::sc_port_policy kPolicy>
  InitiatorSocket(
      tlm::tlm_base_initiator_socket<kBits, tlm::tlm_fw_transport_if<>, tlm::tlm_bw_transport_if<>,
                                     kTargets, kPolicy>& initiator) {
    const std::string_view path = initiator.name();
    owner = path.substr(0, path.find('.'));
    if constexpr (kBits == kSocketBits) {
      bind = [&initiator](auto& target) { initiator.bind(target); };
    } else {
      auto made = std::make_shared<WidthAdapter<kBits, kSocketBits>>(
          sc_core::sc_gen_unique_name("initiator_width"));
      initiator.bind(made->input);
      bind = [&output = made->output](auto& target) { output.bind(target); };
      adapter = std::move(made);
    }
  }

  std::string_view owner;  ///< The name of the outermost module around it.
  std::function<void(tlm::tlm_base_target_socket_b<kSocketBits>&)> bind;
  std::shared_ptr<sc_core::sc_module> adapter;
};

}  // namespace edgevp::bus
