// The commands that move data between the host's memory and the banks.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "models/common/error.h"
#include "models/pim/controller.h"
#include "sw/devices/pim/kernel_file.h"

namespace edgevp::pim {
namespace {

constexpr uint32_t kChunkBytes = 64 << 10;

std::vector<uint32_t> banks_from(uint32_t first, uint32_t count) {
  std::vector<uint32_t> banks(count);
  std::iota(banks.begin(), banks.end(), first);
  return banks;
}

}  // namespace

void Controller::check_range(const Request& request) {
  const bool in_wram = Wram::holds(request.bank_address, request.bytes);
  const uint32_t unit = in_wram ? abi::pim::kWramTransferUnit : abi::pim::kMramTransferUnit;
  std::string problem;
  if (!in_wram && !Mram::holds(request.bank_address, request.bytes)) {
    problem = fmt::format("fits neither MRAM ({} bytes from 0) nor WRAM ({} bytes from {:#x})",
                          PIM_MRAM_BYTES, PIM_WRAM_BYTES, PIM_WRAM_BASE);
  } else if (request.bank_address % unit != 0 || request.bytes % unit != 0) {
    problem = fmt::format("must have an address and a length that are multiples of {}", unit);
  } else {
    return;
  }
  throw Refusal{Error::bad_range, fmt::format("a transfer of {} bytes at {:#x} {}", request.bytes,
                                              request.bank_address, problem)};
}

void Controller::access_host(tlm::tlm_command command, uint64_t address, std::span<uint8_t> data) {
  sc_core::sc_time delay;
  const bool reads = command == tlm::TLM_READ_COMMAND;
  const Response response = reads ? master.read(address, std::as_writable_bytes(data), delay)
                                  : master.write(address, std::as_bytes(data), delay);
  wait(delay);
  if (response != Response::okay) {
    throw Refusal{Error::bus, fmt::format("the bus refused a {} of {} bytes at {:#x}",
                                          reads ? "read" : "write", data.size(), address)};
  }
}

/// Calls `move(buffer, offset, chunk)` over `buffers` host buffers of `bytes` each, no faster than
/// the link carries them to or from `banks`.
void Controller::stream(Transfer transfer, std::span<const uint32_t> banks, uint32_t bytes,
                        size_t buffers,
                        const std::function<void(size_t, uint32_t, std::span<uint8_t>)>& move) {
  const Picoseconds start = now();
  wait(to_sc_time(config_.link.latency(transfer)));
  const Picoseconds first_byte = now();
  const double seconds = to_seconds(config_.link.streaming_time(transfer, banks, bytes));

  std::vector<uint8_t> chunk(std::min(bytes, kChunkBytes));
  double moved = 0;
  for (size_t buffer = 0; buffer < buffers; ++buffer) {
    for (uint32_t offset = 0; offset < bytes; offset += kChunkBytes) {
      const std::span piece(chunk.data(), std::min(bytes - offset, kChunkBytes));
      move(buffer, offset, piece);
      moved += double(piece.size());
      const Picoseconds due = first_byte + from_seconds(seconds * moved / double(buffers * bytes));
      if (due > now()) {
        wait(to_sc_time(due - now()));
      }
    }
  }

  const bool inward = transfer != Transfer::gather;
  (inward ? statistics_.to_banks_time : statistics_.from_banks_time) += now() - start;
  (inward ? statistics_.bytes_to_banks : statistics_.bytes_from_banks) += banks.size() * bytes;
  probe().busy(basename(), inward ? "to banks" : "from banks", start, now());
}

void Controller::load(const Request& request) {
  if (request.bytes > abi::pim::kMaxKernelBytes) {
    throw Refusal{Error::bad_kernel, fmt::format("the kernel has {} bytes, and the limit is {}",
                                                 request.bytes, abi::pim::kMaxKernelBytes)};
  }
  std::vector<uint8_t> file(request.bytes);
  access_host(tlm::TLM_READ_COMMAND, request.host_address, file);
  std::shared_ptr<const Program> program;
  try {
    program = std::make_shared<Program>(file);
  } catch (const InputError& error) {
    throw Refusal{Error::bad_kernel, error.what()};
  }
  const std::vector<uint32_t> banks = banks_from(request.first, request.count);
  stream(Transfer::broadcast, banks, program->bytes(), 1, [](auto...) {});
  for (const uint32_t index : banks) {
    bank(index).load(program);
  }
}

void Controller::broadcast(const Request& request) {
  check_range(request);
  const std::vector<uint32_t> banks = banks_from(request.first, request.count);
  stream(Transfer::broadcast, banks, request.bytes, 1,
         [&](size_t, uint32_t offset, std::span<uint8_t> chunk) {
           access_host(tlm::TLM_READ_COMMAND, request.host_address + offset, chunk);
           for (const uint32_t index : banks) {
             bank(index).write(request.bank_address + offset, chunk);
           }
         });
}

void Controller::exchange(Transfer transfer, const Request& request) {
  check_range(request);
  std::vector<uint64_t> table(request.count);
  access_host(tlm::TLM_READ_COMMAND, request.host_address,
              {reinterpret_cast<uint8_t*>(table.data()), table.size() * sizeof table[0]});
  std::vector<uint32_t> banks = banks_from(request.first, request.count);
  std::erase_if(banks, [&](uint32_t index) { return table[index - request.first] == 0; });

  stream(transfer, banks, request.bytes, banks.size(),
         [&](size_t buffer, uint32_t offset, std::span<uint8_t> chunk) {
           const uint64_t host_address = table[banks[buffer] - request.first] + offset;
           if (transfer == Transfer::scatter) {
             access_host(tlm::TLM_READ_COMMAND, host_address, chunk);
             bank(banks[buffer]).write(request.bank_address + offset, chunk);
           } else {
             bank(banks[buffer]).read(request.bank_address + offset, chunk);
             access_host(tlm::TLM_WRITE_COMMAND, host_address, chunk);
           }
         });
}

void Controller::read_log(const Request& request) {
  const std::string& log = bank(request.first).log();
  stream(Transfer::gather, {&request.first, 1}, std::min<size_t>(request.bytes, log.size()), 1,
         [&](size_t, uint32_t offset, std::span<uint8_t> chunk) {
           std::copy_n(log.begin() + offset, chunk.size(), chunk.begin());
           access_host(tlm::TLM_WRITE_COMMAND, request.host_address + offset, chunk);
         });
  slots_[request.first].has_unread_log = false;
}

}  // namespace edgevp::pim
