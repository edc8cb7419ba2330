#pragma once

#include <tlm_utils/peq_with_get.h>

#include <functional>

#include "models/common/kernel.h"

namespace edgevp::bus {

/// Serves one initiator's four-phase transactions by blocking ones.
///
/// It takes a request a cycle, and up to kOutstanding of them before a response has ended. Each
/// response begins when its transaction is done, so they may pass one another.
class NonBlockingPort {
 public:
  static constexpr unsigned kOutstanding = 16;

  using Transport = std::function<void(tlm::tlm_generic_payload&, sc_core::sc_time&)>;

  NonBlockingPort(tlm::tlm_bw_transport_if<>& initiator, Picoseconds cycle, Transport transport);

  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, const tlm::tlm_phase& phase,
                                     const sc_core::sc_time& delay);

 private:
  using Queue = tlm_utils::peq_with_get<tlm::tlm_generic_payload>;

  static tlm::tlm_generic_payload& next_of(Queue& queue);
  void take_requests();
  void send_responses();

  tlm::tlm_bw_transport_if<>& initiator_;
  sc_core::sc_time cycle_;
  Transport transport_;
  Queue requests_{sc_core::sc_gen_unique_name("requests")};
  Queue responses_{sc_core::sc_gen_unique_name("responses")};
  unsigned outstanding_ = 0;
  sc_core::sc_event response_ended_;
  sc_core::sc_event room_;
};

}  // namespace edgevp::bus
