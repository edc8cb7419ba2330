// The firmware of `edgevp match`: runs the job that the host left in DRAM
// (sw/devices/pim/match/job.h).

#include "sw/boot/heap.h"
#include "sw/devices/pim/match/profile.h"
#include "sw/devices/pim/match/query.h"
#include "sw/devices/pim/match/support.h"

int main() {
  using namespace edgevp;
  auto& job = *reinterpret_cast<match::Job*>(abi::job::kAddress);
  if (job.magic != abi::match::kMagic || job.version != abi::match::kVersion) {
    match::refuse("there is no job for this firmware in DRAM: start it with `edgevp match`");
  }
  boot::set_heap(job.heap.address, job.heap.address + job.heap.bytes);
  if (job.query.bytes != 0) {
    match::find_query(job);
  } else {
    match::find_profile(job);
  }
  return 0;
}
