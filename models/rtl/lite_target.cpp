#include "models/rtl/lite_target.h"

#include "models/common/attributes.h"
#include "models/common/payload_bytes.h"

namespace edgevp::rtl {

LiteTarget::LiteTarget(const char* name, Picoseconds latency, Handler handler)
    : simple_target_socket(name), latency_(to_sc_time(latency)), handler_(std::move(handler)) {
  register_b_transport(this, &LiteTarget::transport);
}

void LiteTarget::transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  if (delay != sc_core::SC_ZERO_TIME) {
    sc_core::wait(delay);
  }
  const bool okay = PayloadBytes(payload).for_each_word([&](WordAccess& word) {
    LiteAccess access{.address = static_cast<std::uint32_t>(word.address),
                      .is_write = payload.is_write(),
                      .data = word.data,
                      .strobes = word.strobes,
                      .pc = origin_of(payload).pc};
    const bool done = handler_(access);
    word.data = access.data;
    return done;
  });
  payload.set_response_status(okay ? tlm::TLM_OK_RESPONSE : tlm::TLM_GENERIC_ERROR_RESPONSE);
  delay = latency_;
}

}  // namespace edgevp::rtl
