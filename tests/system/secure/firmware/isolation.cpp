// From the normal world, tries each path into the secure world, and asks the monitor what the TZC
// saw. Its argument is the address of the secure heap in DRAM.

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "attempt.h"
#include "sw/boot/system_registers.h"
#include "sw/devices/fp16/registers.h"
#include "sw/devices/pim/registers.h"
#include "sw/devices/secure/abi/tzc.h"
#include "sw/devices/secure/client/client.h"
#include "sw/devices/secure/driver/smc.h"
#include "sw/drivers/dma.h"
#include "sw/drivers/wait.h"

namespace abi = edgevp::abi;
namespace drivers = edgevp::drivers;

namespace {

std::uint64_t heap;

template <typename Access>
void try_path(const char* name, Access access) {
  attempt(name, access);
  const auto [status, address, control, id] = drivers::smc(abi::secure::Call::take_violation);
  if (status != 0) {
    printf("; TZC: %s +%#lx by %lu", (control & abi::tzc::kFailWrite) != 0 ? "write" : "read",
           address - heap, id);
  }
  puts("");
}

void walk_through_the_heap() {
  constexpr std::uint64_t kFreeGigabyte = 100;
  constexpr std::uint64_t kTable = 0b11;
  reinterpret_cast<std::uint64_t*>(EDGEVP_READ_SYSREG(ttbr0_el1))[kFreeGigabyte] = heap | kTable;
  asm volatile("dsb sy; tlbi vmalle1; dsb sy; isb" ::: "memory");
  word_at(kFreeGigabyte << 30) = 0;
}

void use_dma() {
  drivers::Dma dma;
  if (dma.reset()) {
    const drivers::Registers channel(abi::map::kDma.base + abi::dma::kMm2s);
    channel.write(abi::dma::kAddress, heap);
    channel.write(abi::dma::kLength, 64);
    drivers::sleep_microseconds(100);
    printf(" status %#x,", dma.send_status() & abi::dma::status::kErrors);
  }
}

void use_fp16_engine(std::uint64_t source, std::uint64_t destination) {
  namespace fp16 = abi::fp16;
  static fp16::Descriptor copy;
  copy = {.opcode = fp16::Opcode::convert, .m = 1, .n = 4};
  copy.a = {.address = source, .type = fp16::Type::fp32};
  copy.c = {.address = destination, .type = fp16::Type::fp32};
  const drivers::Registers engine(abi::map::kFp16.base);
  engine.write64(fp16::kChainLow, drivers::bus_address(&copy));
  engine.write(fp16::kControl, fp16::kControlStart);
  drivers::sleep_microseconds(1000);
  printf(" %s,", describe(static_cast<fp16::Error>(engine.read(fp16::kError))));
  engine.write(fp16::kStatus, fp16::kStatusEnded);
}

void use_pim_controller() {
  namespace pim = abi::pim;
  const drivers::Registers controller(abi::map::kPim.base);
  controller.write(pim::kCount, 1);
  controller.write(pim::kBytes, 64);
  controller.write64(pim::kHostAddress, heap);
  controller.write(pim::kCommand, static_cast<std::uint32_t>(pim::Command::load));
  drivers::sleep_microseconds(10'000);
  printf(" bus error %d,",
         static_cast<pim::Error>(controller.read(pim::kError)) == pim::Error::bus);
}

void send_message_at(std::uint64_t address) {
  printf(" %s,",
         describe(edgevp::tee_client::invoke(*reinterpret_cast<abi::secure::Message*>(address))));
}

}  // namespace

int main(int /*argc*/, char** argv) {
  heap = strtoul(argv[1], nullptr, 0);
  try_path("last normal word", [] { word_at(heap - 4) = word_at(heap - 4) + 1; });
  try_path("load", [] { printf("%x", word_at(heap + 8)); });
  try_path("store", [] { word_at(heap + 16) = 1; });
  try_path("straddling load", [] { asm volatile("ldr x0, [%0]" : : "r"(heap - 4) : "x0"); });
  try_path("zeroing a line", [] { asm volatile("dc zva, %0" : : "r"(heap)); });
  try_path("fetch", reinterpret_cast<void (*)()>(heap));
  try_path("table walk", walk_through_the_heap);

  const int file = open("leak", O_RDWR | O_CREAT | O_TRUNC);
  auto* const secret = reinterpret_cast<void*>(heap);
  try_path("semihosting write", [&] { printf(" %d,", write(file, secret, 16) > 0); });
  write(file, "text", 4);
  lseek(file, 0, SEEK_SET);
  try_path("semihosting read", [&] { printf(" %d,", read(file, secret, 4) > 0); });

  static float own[4];
  try_path("dma", use_dma);
  try_path("fp16 read", [] { use_fp16_engine(heap, drivers::bus_address(own)); });
  try_path("fp16 write", [] { use_fp16_engine(drivers::bus_address(own), heap); });
  try_path("pim", use_pim_controller);

  try_path("secure RAM", [] { printf("%x", word_at(abi::map::kSecureRam.base)); });
  try_path("secure RAM by fp16",
           [] { use_fp16_engine(abi::map::kSecureRam.base, drivers::bus_address(own)); });
  try_path("TZC", [] { word_at(abi::map::kTzc.base + abi::tzc::kGateKeeper) = 0; });
  try_path("AES-GCM engine", [] { printf("%x", word_at(abi::map::kCrypto.base)); });
  try_path("secure UART", [] { word_at(abi::map::kSecureUart.base) = 'x'; });

  try_path("message in the heap", [] { send_message_at(heap); });
  try_path("message ending in the heap", [] { send_message_at(heap - 4096); });
  try_path("message in secure RAM", [] { send_message_at(abi::secure::kHeapAddress); });
  try_path("the application's own call",
           [] { printf(" %ld,", drivers::smc(abi::secure::Call::answer)[0]); });
}
