#include "sw/devices/pim/match/support.h"

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "sw/drivers/monitor.h"

namespace edgevp::match {

void refuse(const char* format, ...) {
  std::array<char, abi::monitor::kMaxText> reason{};
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(reason.data(), reason.size(), format, arguments);
  va_end(arguments);
  drivers::monitor::stop(abi::monitor::Command::refuse, reason.data());
}

void* allocate_zeros(size_t bytes) {
  void* memory = std::calloc(bytes, 1);
  if (memory == nullptr) {
    refuse("the DRAM has no room for another %zu bytes; raise dram.size with --set", bytes);
  }
  return memory;
}

pim::Banks start_banks(Job& job, const pim::Kernel& kernel, uint32_t count) {
  pim::Banks banks;
  pim::allocate(count, banks).check();
  if (const pim::Result loaded = banks.load(kernel); !loaded) {
    refuse("%s", loaded.message);
  }
  if (const pim::Variable tasklets = kernel.variable(kTaskletsVariable); tasklets.exists) {
    banks.broadcast(tasklets, &job.tasklets, sizeof job.tasklets).check();
    job.answer.tasklets = job.tasklets;
  }
  job.answer.banks = count;
  return banks;
}

}  // namespace edgevp::match
