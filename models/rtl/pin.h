#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

namespace edgevp::rtl {

static_assert(std::endian::native == std::endian::little, "a port's bytes are taken as its lanes");

/// A port of a compiled design, of any width. A default `Pin` stands for a port that the design
/// lacks: it reads zero and ignores writes.
class Pin {
 public:
  Pin() = default;

  /// `bits` is the port's width, or 0 if only its storage is known.
  template <std::unsigned_integral Storage>
  Pin(Storage& port, unsigned bits = 0) : Pin(&port, sizeof port, bits) {}

  /// A port of more than 64 bits, as Verilator keeps it.
  template <typename Wide>
  requires requires(Wide wide) { wide.m_storage; }
  Pin(Wide& port, unsigned bits = 0) : Pin(&port, sizeof port, bits) {}

  bool exists() const { return port_ != nullptr; }
  /// Its width, if that is known; otherwise 0.
  unsigned bits() const { return bits_; }
  /// Its bytes, the lowest first.
  std::span<std::uint8_t> lanes() const { return {port_, bytes_}; }

  std::uint32_t read() const { return static_cast<std::uint32_t>(read64()); }
  std::uint64_t read64() const {
    std::uint64_t value = 0;
    for (unsigned lane = 0; lane < bytes_ && lane < sizeof value; ++lane) {
      value |= std::uint64_t{port_[lane]} << 8 * lane;
    }
    return value;
  }
  bool high() const { return read() != 0; }
  bool bit(unsigned index) const { return (port_[index / 8] >> index % 8 & 1) != 0; }

  /// Bits of `value` beyond a known width are dropped; otherwise it must fit.
  void write(std::uint64_t value) const {
    if (bits_ != 0 && bits_ < 64) {
      value &= (std::uint64_t{1} << bits_) - 1;
    }
    for (unsigned lane = 0; lane < bytes_; ++lane, value >>= 8) {
      port_[lane] = static_cast<std::uint8_t>(value);
    }
  }

  /// Sets the lowest `count` bits, and clears the others.
  void write_ones(std::size_t count) const {
    for (unsigned lane = 0; lane < bytes_; ++lane, count -= count < 8 ? count : 8) {
      port_[lane] = count < 8 ? (1U << count) - 1 : 0xFF;
    }
  }

 private:
  Pin(void* port, unsigned storage, unsigned bits)
      : port_(static_cast<std::uint8_t*>(port)),
        bytes_(bits != 0 ? (bits + 7) / 8 : storage),
        bits_(bits) {}

  std::uint8_t* port_ = nullptr;
  unsigned bytes_ = 0;
  unsigned bits_ = 0;
};

/// An AXI4-Stream port of any whole number of bytes. All but TDATA and TVALID are optional.
struct StreamPins {
  Pin tdata, tvalid, tready, tlast, tkeep, tstrb;
};

/// A 32-bit AXI4-Lite subordinate port. `wstrb` is optional.
struct LitePins {
  Pin awaddr, awvalid, awready;
  Pin wdata, wstrb, wvalid, wready;
  Pin bresp, bvalid, bready;
  Pin araddr, arvalid, arready;
  Pin rdata, rresp, rvalid, rready;
};

}  // namespace edgevp::rtl
