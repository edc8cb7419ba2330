#pragma once

#include "platform/devices/secure/sealed_file.h"

namespace edgevp::jobs {

using soc::encode_sealed_file;
using soc::read_sealed_file;
using soc::SealedFile;
using soc::unseal;

}  // namespace edgevp::jobs
