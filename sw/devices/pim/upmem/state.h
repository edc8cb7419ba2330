// What the functions of dpu.h share.
#pragma once

#include <dpu.h>

#include <map>
#include <string>
#include <vector>

#include "sw/devices/pim/driver.h"

struct dpu_program_t {
  std::vector<std::uint8_t> file;
  edgevp::drivers::pim::Kernel kernel;
  std::map<std::string, edgevp::drivers::pim::Variable, std::less<>> known_variables;
  std::uint32_t users = 0;
};

struct dpu_t {
  bool is_allocated = false;
  dpu_program_t* program = nullptr;
};

namespace edgevp::upmem {

namespace pim = drivers::pim;

pim::Banks banks_of(dpu_set_t set);

/// The host buffers that dpu_prepare_xfer noted for the set's DPUs.
std::span<void*> prepared_buffers(dpu_set_t set);

/// DPU_OK if the set is allocated.
dpu_error_t check_set(dpu_set_t set);
/// DPU_OK if it is also a single DPU.
dpu_error_t check_single(dpu_set_t set);

/// These keep the cause for dpu_error_to_string.
dpu_error_t fail(dpu_error_t error, std::string cause);
dpu_error_t status_of(const pim::Result& result, bool in_wram = false);

}  // namespace edgevp::upmem
