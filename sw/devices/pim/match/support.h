// The job's regions, memory and refusals.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "sw/devices/pim/driver.h"
#include "sw/devices/pim/match/job.h"

namespace edgevp::match {

namespace pim = drivers::pim;
using abi::match::Hit;
using abi::match::Job;
using abi::match::kNoWindow;

/// The variable that both of our kernels have, and no other.
inline constexpr const char* kTaskletsVariable = "MATCH_TASKLETS";

template <typename Element>
std::span<Element> view(const abi::job::Region& region) {
  return {reinterpret_cast<Element*>(static_cast<uintptr_t>(region.address)),
          region.bytes / sizeof(Element)};
}

/// Ends the run: the job cannot be done, for a reason that is formatted as by printf.
[[noreturn, gnu::format(printf, 1, 2)]] void refuse(const char* format, ...);

void* allocate_zeros(size_t bytes);

/// Zeros that last as long as the job, which is refused if DRAM is too small.
template <typename Element>
std::span<Element> allocate(size_t count) {
  return {static_cast<Element*>(allocate_zeros(count * sizeof(Element))), count};
}

constexpr size_t pieces(size_t total, size_t size) {
  return (total + size - 1) / size;
}

/// Takes `count` banks and loads the kernel. If it is ours, it will use the job's tasklets.
pim::Banks start_banks(Job& job, const pim::Kernel& kernel, uint32_t count);

}  // namespace edgevp::match
