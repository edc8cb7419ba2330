// Registers of the PL011 UART (Arm DDI 0183).
#pragma once

#include <cstdint>

namespace edgevp::abi::pl011 {

inline constexpr std::uint32_t kClockHertz = 24'000'000;
inline constexpr unsigned kFifoDepth = 16;

inline constexpr std::uint32_t kData = 0x000;
inline constexpr std::uint32_t kReceiveStatus = 0x004;
inline constexpr std::uint32_t kFlags = 0x018;
inline constexpr std::uint32_t kIntegerDivisor = 0x024;
inline constexpr std::uint32_t kFractionalDivisor = 0x028;  ///< in 64ths
inline constexpr std::uint32_t kLineControl = 0x02c;
inline constexpr std::uint32_t kControl = 0x030;
inline constexpr std::uint32_t kFifoLevels = 0x034;
inline constexpr std::uint32_t kInterruptMask = 0x038;  ///< a set bit enables
inline constexpr std::uint32_t kRawInterrupts = 0x03c;
inline constexpr std::uint32_t kMaskedInterrupts = 0x040;
inline constexpr std::uint32_t kClearInterrupts = 0x044;
inline constexpr std::uint32_t kDmaControl = 0x048;
inline constexpr std::uint32_t kIdentification = 0xfe0;  ///< eight words

inline constexpr std::uint32_t kFlagBusy = 1U << 3;
inline constexpr std::uint32_t kFlagReceiveEmpty = 1U << 4;
inline constexpr std::uint32_t kFlagTransmitFull = 1U << 5;
inline constexpr std::uint32_t kFlagReceiveFull = 1U << 6;
inline constexpr std::uint32_t kFlagTransmitEmpty = 1U << 7;

inline constexpr std::uint32_t kLineParity = 1U << 1;
inline constexpr std::uint32_t kLineTwoStopBits = 1U << 3;
inline constexpr std::uint32_t kLineFifos = 1U << 4;
inline constexpr unsigned kLineLengthShift = 5;  ///< two bits: the data bits, less five
inline constexpr std::uint32_t kLineEightBits = 3U << kLineLengthShift;

inline constexpr std::uint32_t kControlEnable = 1U << 0;
inline constexpr std::uint32_t kControlLoopback = 1U << 7;
inline constexpr std::uint32_t kControlTransmit = 1U << 8;
inline constexpr std::uint32_t kControlReceive = 1U << 9;

inline constexpr std::uint32_t kInterruptReceive = 1U << 4;
inline constexpr std::uint32_t kInterruptTransmit = 1U << 5;
inline constexpr std::uint32_t kInterruptReceiveTimeout = 1U << 6;
inline constexpr std::uint32_t kAllInterrupts = 0x7ff;

}  // namespace edgevp::abi::pl011
