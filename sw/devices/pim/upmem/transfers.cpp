#include <algorithm>

#include "sw/devices/pim/upmem/state.h"

namespace edgevp::upmem {
namespace {

pim::Variable find_variable(dpu_program_t& program, const char* name) {
  auto known = program.known_variables.find(name);
  if (known == program.known_variables.end()) {
    known = program.known_variables.emplace(name, pim::Variable{}).first;
    known->second = program.kernel.variable(known->first.c_str());
  }
  return known->second;
}

/// Finds the variable that a name or a symbol means on every DPU of the set.
dpu_error_t resolve(dpu_set_t set, const char* name, pim::Variable& variable) {
  if (const dpu_error_t error = check_set(set)) {
    return error;
  }
  const dpu_program_t* previous = nullptr;
  for (const dpu_t& dpu : std::span(set.dpu, set.count)) {
    if (dpu.program == nullptr) {
      return fail(DPU_ERR_NO_PROGRAM_LOADED, std::string("call dpu_load before using ") + name);
    }
    if (dpu.program != previous) {
      const pim::Variable found = find_variable(*dpu.program, name);
      if (previous != nullptr &&
          (found.address != variable.address || found.bytes != variable.bytes)) {
        return fail(DPU_ERR_DIFFERENT_DPU_PROGRAMS, std::string("they differ in ") + name);
      }
      variable = found;
      previous = dpu.program;
    }
  }
  return DPU_OK;
}

dpu_error_t resolve(dpu_set_t set, dpu_symbol_t symbol, pim::Variable& variable) {
  variable = {"the symbol", true, symbol.address, symbol.size};
  return check_set(set);
}

/// Calls `transfer(banks, variable)`.
template <typename Name, typename Transfer>
dpu_error_t with_variable(dpu_set_t set, Name name, uint32_t offset, Transfer transfer) {
  pim::Variable variable;
  if (const dpu_error_t error = resolve(set, name, variable)) {
    return error;
  }
  return status_of(transfer(banks_of(set), variable + offset), variable.address >= PIM_WRAM_BASE);
}

template <typename Name>
dpu_error_t push(dpu_set_t set, dpu_xfer_t direction, Name name, uint32_t offset, size_t bytes,
                 dpu_xfer_flags_t flags) {
  return with_variable(set, name, offset, [&](pim::Banks banks, const pim::Variable& variable) {
    const std::span buffers = prepared_buffers(set);
    const pim::Result result = direction == DPU_XFER_TO_DPU
                                   ? banks.scatter(variable, buffers.data(), bytes)
                                   : banks.gather(variable, buffers.data(), bytes);
    if ((flags & DPU_XFER_NO_RESET) == 0) {
      std::ranges::fill(buffers, nullptr);
    }
    return result;
  });
}

template <typename Name>
dpu_error_t copy_to(dpu_set_t set, Name name, uint32_t offset, const void* from, size_t bytes) {
  return with_variable(set, name, offset, [&](pim::Banks banks, const pim::Variable& variable) {
    return banks.broadcast(variable, from, bytes);
  });
}

template <typename Name>
dpu_error_t copy_from(dpu_set_t set, Name name, uint32_t offset, void* to, size_t bytes) {
  if (const dpu_error_t error = check_single(set)) {
    return error;
  }
  return with_variable(set, name, offset, [&](pim::Banks bank, const pim::Variable& variable) {
    return bank.gather(variable, &to, bytes);
  });
}

}  // namespace

extern "C" {

dpu_error_t dpu_get_symbol(dpu_program_t* program, const char* name, dpu_symbol_t* symbol) {
  const pim::Variable variable = find_variable(*program, name);
  *symbol = {variable.address, variable.bytes};
  return variable.exists ? DPU_OK : fail(DPU_ERR_UNKNOWN_SYMBOL, name);
}

dpu_error_t dpu_prepare_xfer(dpu_set_t set, void* buffer) {
  if (const dpu_error_t error = check_set(set)) {
    return error;
  }
  std::ranges::fill(prepared_buffers(set), buffer);
  return DPU_OK;
}

dpu_error_t dpu_push_xfer(dpu_set_t set, dpu_xfer_t direction, const char* name, uint32_t offset,
                          size_t bytes, dpu_xfer_flags_t flags) {
  return push(set, direction, name, offset, bytes, flags);
}

dpu_error_t dpu_push_xfer_symbol(dpu_set_t set, dpu_xfer_t direction, dpu_symbol_t symbol,
                                 uint32_t offset, size_t bytes, dpu_xfer_flags_t flags) {
  return push(set, direction, symbol, offset, bytes, flags);
}

dpu_error_t dpu_broadcast_to(dpu_set_t set, const char* name, uint32_t offset, const void* from,
                             size_t bytes, dpu_xfer_flags_t /*flags*/) {
  return copy_to(set, name, offset, from, bytes);
}

dpu_error_t dpu_broadcast_to_symbol(dpu_set_t set, dpu_symbol_t symbol, uint32_t offset,
                                    const void* from, size_t bytes, dpu_xfer_flags_t /*flags*/) {
  return copy_to(set, symbol, offset, from, bytes);
}

dpu_error_t dpu_copy_to(dpu_set_t set, const char* name, uint32_t offset, const void* from,
                        size_t bytes) {
  return copy_to(set, name, offset, from, bytes);
}

dpu_error_t dpu_copy_to_symbol(dpu_set_t set, dpu_symbol_t symbol, uint32_t offset,
                               const void* from, size_t bytes) {
  return copy_to(set, symbol, offset, from, bytes);
}

dpu_error_t dpu_copy_from(dpu_set_t set, const char* name, uint32_t offset, void* to,
                          size_t bytes) {
  return copy_from(set, name, offset, to, bytes);
}

dpu_error_t dpu_copy_from_symbol(dpu_set_t set, dpu_symbol_t symbol, uint32_t offset, void* to,
                                 size_t bytes) {
  return copy_from(set, symbol, offset, to, bytes);
}

}  // extern "C"

}  // namespace edgevp::upmem
