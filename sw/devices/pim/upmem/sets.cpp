// Allocating DPUs, loading them and running them.
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "sw/devices/pim/upmem/state.h"

namespace edgevp::upmem {
namespace {

static_assert(DPU_RANK_SIZE == abi::pim::kBanksPerRank);

std::array<dpu_t, abi::pim::kMaxBanks> all_dpus;
std::array<void*, abi::pim::kMaxBanks> all_buffers;

std::span<dpu_t> members(dpu_set_t set) {
  return {set.dpu, set.count};
}

/// A program lives for as long as a DPU holds it.
void assign_program(dpu_set_t set, dpu_program_t* program) {
  for (dpu_t& dpu : members(set)) {
    if (dpu.program != nullptr && --dpu.program->users == 0) {
      delete dpu.program;
    }
    dpu.program = program;
  }
  if (program != nullptr) {
    program->users = set.count;
  }
}

dpu_error_t load_program(dpu_set_t set, std::vector<std::uint8_t> file, const std::string& name,
                         dpu_program_t** result) {
  if (const dpu_error_t error = check_set(set)) {
    return error;
  }
  if (const pim::Result loaded = banks_of(set).load(pim::Kernel(file)); !loaded) {
    return fail(DPU_ERR_ELF_INVALID_FILE, name + ": " + loaded.message);
  }
  auto* program = new dpu_program_t{.file = std::move(file)};
  program->kernel = pim::Kernel(program->file);
  assign_program(set, program);
  if (result != nullptr) {
    *result = program;
  }
  return DPU_OK;
}

}  // namespace

pim::Banks banks_of(dpu_set_t set) {
  return {static_cast<std::uint32_t>(set.dpu - all_dpus.data()), set.count};
}

std::span<void*> prepared_buffers(dpu_set_t set) {
  return std::span(all_buffers).subspan(banks_of(set).first(), set.count);
}

dpu_error_t check_set(dpu_set_t set) {
  const dpu_t* end = all_dpus.data() + all_dpus.size();
  if (set.dpu >= all_dpus.data() && set.dpu < end && set.count != 0 && set.count <= end - set.dpu &&
      std::ranges::all_of(members(set), &dpu_t::is_allocated)) {
    return DPU_OK;
  }
  return fail(DPU_ERR_INVALID_DPU_SET, "it was never allocated, or has been freed");
}

dpu_error_t check_single(dpu_set_t set) {
  if (const dpu_error_t error = check_set(set); error != DPU_OK || set.count == 1) {
    return error;
  }
  return fail(DPU_ERR_INVALID_DPU_SET,
              "this call takes one DPU, not " + std::to_string(set.count) + ": use DPU_FOREACH");
}

extern "C" {

dpu_error_t dpu_alloc(uint32_t count, const char* /*profile*/, dpu_set_t* set) {
  pim::Banks banks;
  if (const dpu_error_t error = status_of(
          pim::allocate(count == DPU_ALLOCATE_ALL ? pim::available_banks() : count, banks))) {
    return error;
  }
  *set = {&all_dpus[banks.first()], banks.size()};
  std::ranges::fill(members(*set), dpu_t{.is_allocated = true});
  return dpu_prepare_xfer(*set, nullptr);
}

dpu_error_t dpu_alloc_ranks(uint32_t count, const char* profile, dpu_set_t* set) {
  const std::uint64_t dpus =
      std::min<std::uint64_t>(std::uint64_t{count} * DPU_RANK_SIZE, INT32_MAX);
  return dpu_alloc(count == DPU_ALLOCATE_ALL ? count : dpus, profile, set);
}

dpu_error_t dpu_free(dpu_set_t set) {
  if (const dpu_error_t error = check_set(set)) {
    return error;
  }
  pim::release(banks_of(set));
  assign_program(set, nullptr);
  std::ranges::fill(members(set), dpu_t{});
  return DPU_OK;
}

dpu_error_t dpu_get_nr_dpus(dpu_set_t set, uint32_t* count) {
  *count = set.count;
  return check_set(set);
}

dpu_error_t dpu_get_nr_ranks(dpu_set_t set, uint32_t* count) {
  *count = (set.count + DPU_RANK_SIZE - 1) / DPU_RANK_SIZE;
  return check_set(set);
}

bool __dpu_part(dpu_set_t set, uint32_t step, uint32_t size, dpu_set_t* part) {
  if (step * size >= set.count) {
    return false;
  }
  *part = {set.dpu + step * size, std::min(size, set.count - step * size)};
  return true;
}

dpu_error_t dpu_load(dpu_set_t set, const char* path, dpu_program_t** program) {
  FILE* stream = std::fopen(path, "rb");
  if (stream == nullptr) {
    return fail(DPU_ERR_ELF_NO_SUCH_FILE, std::string(path) + ": " + std::strerror(errno));
  }
  std::fseek(stream, 0, SEEK_END);
  const auto bytes = static_cast<std::size_t>(std::ftell(stream));
  std::fseek(stream, 0, SEEK_SET);
  std::vector<std::uint8_t> file(bytes <= abi::pim::kMaxKernelBytes ? bytes : 0);
  file.resize(std::fread(file.data(), 1, file.size(), stream));
  std::fclose(stream);
  return load_program(set, std::move(file), path, program);
}

dpu_error_t dpu_load_from_memory(dpu_set_t set, const uint8_t* file, size_t bytes,
                                 dpu_program_t** program) {
  return load_program(set, {file, file + bytes}, "the program in memory", program);
}

dpu_error_t dpu_load_from_incbin(dpu_set_t set, dpu_incbin_t* file, dpu_program_t** program) {
  return dpu_load_from_memory(set, file->buffer, file->end - file->buffer, program);
}

dpu_error_t dpu_launch(dpu_set_t set, dpu_launch_policy_t policy) {
  if (const dpu_error_t error = check_set(set)) {
    return error;
  }
  const pim::Banks banks = banks_of(set);
  return status_of(policy == DPU_SYNCHRONOUS ? banks.run(pim::OnFault::report)
                                             : banks.launch(pim::OnFault::report));
}

dpu_error_t dpu_status(dpu_set_t set, bool* done, bool* fault) {
  if (const dpu_error_t error = check_set(set)) {
    return error;
  }
  *done = !banks_of(set).is_running();
  *fault = *done && !banks_of(set).wait();
  return DPU_OK;
}

dpu_error_t dpu_sync(dpu_set_t set) {
  const dpu_error_t error = check_set(set);
  return error != DPU_OK ? error : status_of(banks_of(set).wait());
}

dpu_error_t dpu_log_read(dpu_set_t set, FILE* stream) {
  if (const dpu_error_t error = check_single(set)) {
    return error;
  }
  std::fprintf(stream, "=== DPU#0x%x ===\n", banks_of(set).first());
  return dpulog_read_for_dpu(set.dpu, stream);
}

dpu_error_t dpulog_read_for_dpu(dpu_t* dpu, FILE* stream) {
  if (const dpu_error_t error = check_set({dpu, 1})) {
    return error;
  }
  const std::string log = banks_of({dpu, 1}).log();
  std::fwrite(log.data(), 1, log.size(), stream);
  return DPU_OK;
}

}  // extern "C"

}  // namespace edgevp::upmem
