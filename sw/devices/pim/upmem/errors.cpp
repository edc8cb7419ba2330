#include <cstring>

#include "sw/devices/pim/upmem/state.h"

namespace edgevp::upmem {
namespace {

dpu_error_t latest_error = DPU_OK;
std::string latest_cause;

dpu_error_t code_of(pim::Error error, bool in_wram) {
  switch (error) {
    case pim::Error::allocation:
      return DPU_ERR_ALLOCATION;
    case pim::Error::bad_kernel:
      return DPU_ERR_ELF_INVALID_FILE;
    case pim::Error::no_kernel:
      return DPU_ERR_NO_PROGRAM_LOADED;
    case pim::Error::unknown_variable:
      return DPU_ERR_UNKNOWN_SYMBOL;
    case pim::Error::beyond_variable:
      return DPU_ERR_INVALID_SYMBOL_ACCESS;
    case pim::Error::misaligned:
      return in_wram ? DPU_ERR_INVALID_WRAM_ACCESS : DPU_ERR_INVALID_MRAM_ACCESS;
    case pim::Error::fault:
      return DPU_ERR_DPU_FAULT;
    default:
      return DPU_ERR_INVALID_MEMORY_TRANSFER;
  }
}

}  // namespace

dpu_error_t fail(dpu_error_t error, std::string cause) {
  latest_cause = std::move(cause);
  return latest_error = error;
}

dpu_error_t status_of(const pim::Result& result, bool in_wram) {
  return result ? DPU_OK : fail(code_of(result.error, in_wram), result.message);
}

extern "C" {

const char* dpu_api_status_to_string(dpu_error_t error) {
  static constexpr const char* kNames[] = {
      "success",
      "allocation error",
      "invalid DPU set",
      "no such file",
      "invalid ELF file",
      "no program loaded",
      "undefined symbol",
      "invalid symbol access",
      "invalid WRAM access",
      "invalid MRAM access",
      "invalid memory transfer",
      "different programs in one set",
      "DPU is in fault",
      "blocks of the wrong length",
  };
  static_assert(std::size(kNames) == DPU_ERR_SG_LENGTH_MISMATCH + 1);
  return static_cast<unsigned>(error) < std::size(kNames) ? kNames[error] : "unknown error";
}

char* dpu_error_to_string(dpu_error_t error) {
  std::string text = dpu_api_status_to_string(error);
  if (error != DPU_OK && error == latest_error) {
    text += ": " + latest_cause;
  }
  return strdup(text.c_str());
}

}  // extern "C"

}  // namespace edgevp::upmem
