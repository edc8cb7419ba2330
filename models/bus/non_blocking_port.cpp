#include "models/bus/non_blocking_port.h"

#include <utility>

namespace edgevp::bus {

NonBlockingPort::NonBlockingPort(tlm::tlm_bw_transport_if<>& initiator, Picoseconds cycle,
                                 Transport transport)
    : initiator_(initiator), cycle_(to_sc_time(cycle)), transport_(std::move(transport)) {
  sc_core::sc_spawn([this] { take_requests(); });
  sc_core::sc_spawn([this] { send_responses(); });
}

tlm::tlm_sync_enum NonBlockingPort::nb_transport_fw(tlm::tlm_generic_payload& payload,
                                                    const tlm::tlm_phase& phase,
                                                    const sc_core::sc_time& delay) {
  if (phase == tlm::END_RESP) {
    response_ended_.notify(delay);
    return tlm::TLM_COMPLETED;
  }
  // Any other phase is an ignorable one.
  if (phase == tlm::BEGIN_REQ) {
    if (payload.has_mm()) {
      payload.acquire();
    }
    requests_.notify(payload, delay + cycle_);
  }
  return tlm::TLM_ACCEPTED;
}

tlm::tlm_generic_payload& NonBlockingPort::next_of(Queue& queue) {
  tlm::tlm_generic_payload* payload = nullptr;
  while ((payload = queue.get_next_transaction()) == nullptr) {
    sc_core::wait(queue.get_event());
  }
  return *payload;
}

void NonBlockingPort::take_requests() {
  while (true) {
    tlm::tlm_generic_payload& payload = next_of(requests_);
    while (outstanding_ == kOutstanding) {
      sc_core::wait(room_);
    }
    ++outstanding_;
    tlm::tlm_phase phase = tlm::END_REQ;
    sc_core::sc_time delay;
    initiator_.nb_transport_bw(payload, phase, delay);
    delay = sc_core::SC_ZERO_TIME;
    transport_(payload, delay);
    responses_.notify(payload, delay);
  }
}

void NonBlockingPort::send_responses() {
  while (true) {
    tlm::tlm_generic_payload& payload = next_of(responses_);
    // One without a memory manager may be gone once it has been answered.
    const bool is_held = payload.has_mm();
    tlm::tlm_phase phase = tlm::BEGIN_RESP;
    sc_core::sc_time delay;
    if (initiator_.nb_transport_bw(payload, phase, delay) != tlm::TLM_ACCEPTED) {
      response_ended_.notify(delay);
    }
    sc_core::wait(response_ended_);
    if (is_held) {
      payload.release();
    }
    --outstanding_;
    room_.notify();
  }
}

}  // namespace edgevp::bus
