#include "platform/jobs/secure_boot.h"

namespace edgevp::jobs {

bool wants_secure_world(const formats::Executable& program, const soc::Parameters& parameters) {
  return soc::calls_secure_world(program) || parameters.at("secure.boot").get() == "true";
}

}  // namespace edgevp::jobs
