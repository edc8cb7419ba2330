// Uses a page for data and code until the core has cached all it can of it, has EL3 close it at the
// TZC, and tries again with no barrier, TLB or cache maintenance.

#include <edgevp.h>

#include "attempt.h"
#include "sw/boot/system_registers.h"
#include "sw/devices/secure/driver/tzc.h"
#include "sw/drivers/cache.h"

namespace abi = edgevp::abi;

// Any SMC writes w1 to the address in x0.
asm(R"(.balign 2048
write_vectors:
       .skip 0x400
       str w1, [x0]
       eret)");

namespace {

constexpr abi::Region kPage{abi::map::kDram.base + 32 * abi::kMiB, 4096};
constexpr std::uint32_t kReturn = 0xd65f'03c0;

void allow(std::uint32_t id_access) {
  register std::uint64_t x0 asm("x0") =
      abi::map::kTzc.base + abi::tzc::region(1) + abi::tzc::kRegionIdAccess;
  register std::uint32_t x1 asm("x1") = id_access;
  asm volatile("smc #0" : : "r"(x0), "r"(x1) : "memory");
}

void use_page() {
  attempt("load", [] { printf(" %x", word_at(kPage.base)); });
  attempt("; store", [] { word_at(kPage.base + 2048) = 1; });
  attempt("; fetch", reinterpret_cast<void (*)()>(kPage.base));
  puts("");
}

}  // namespace

void edgevp_at_el3() {
  extern const char write_vectors[] asm("write_vectors");
  if (edgevp::drivers::Tzc400(abi::map::kTzc.base)
          .set_region(1, kPage, abi::tzc::kEveryInitiator)) {
    EDGEVP_WRITE_SYSREG(vbar_el3, write_vectors);
  }
}

int main() {
  word_at(kPage.base) = kReturn;
  edgevp::drivers::cache::synchronize_code(reinterpret_cast<void*>(kPage.base), 4);
  for (const std::uint32_t id_access :
       {abi::tzc::kEveryInitiator, 0U, abi::tzc::non_secure_read(0), abi::tzc::kEveryInitiator}) {
    allow(id_access);
    use_page();
  }
}
