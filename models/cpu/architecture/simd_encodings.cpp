#include "models/cpu/architecture/simd_encodings.h"

#include <algorithm>
#include <bit>
#include <span>

#include "models/cpu/architecture/bits.h"

namespace edgevp::cpu {
namespace {

/// A set of arrangements: bit `2 * size + Q`. Scalar instructions have Q set.
using Shapes = std::uint8_t;
constexpr Shapes kB = 0x03;
constexpr Shapes kH = 0x0C;
constexpr Shapes kS = 0x30;
constexpr Shapes kD = 0x80;
constexpr Shapes kHs = kH | kS;
constexpr Shapes kBhs = kB | kHs;
constexpr Shapes kBhsd = kBhs | kD;
// Floating-point instructions keep their precision in size<0>, and size<1> extends the opcode.
constexpr Shapes kFpLow = 0x0B;
constexpr Shapes kFpHigh = kS | kD;
constexpr Shapes kFp = kFpLow | kFpHigh;

/// The opcodes from `first` to `last`, and their arrangements with the U bit clear and set.
struct Row {
  std::uint8_t first;
  std::uint8_t last;
  Shapes u_clear;
  Shapes u_set;
};

// clang-format off
constexpr Row kVectorThreeSame[] = {
    {0x00, 0x00, kBhs, kBhs},    {0x01, 0x01, kBhsd, kBhsd},   {0x02, 0x02, kBhs, kBhs},
    {0x03, 0x03, 0xFF, 0xFF},    {0x04, 0x04, kBhs, kBhs},     {0x05, 0x0B, kBhsd, kBhsd},
    {0x0C, 0x0F, kBhs, kBhs},    {0x10, 0x11, kBhsd, kBhsd},   {0x12, 0x12, kBhs, kBhs},
    {0x13, 0x13, kBhs, kB},      {0x14, 0x15, kBhs, kBhs},     {0x16, 0x16, kHs, kHs},
    {0x17, 0x17, kBhsd, 0},      {0x18, 0x18, kFp, kFp},       {0x19, 0x19, kFp, 0},
    {0x1A, 0x1A, kFp, kFp},      {0x1B, 0x1B, kFpLow, kFpLow}, {0x1C, 0x1C, kFpLow, kFp},
    {0x1D, 0x1D, 0, kFp},        {0x1E, 0x1E, kFp, kFp},       {0x1F, 0x1F, kFp, kFpLow}};
constexpr Row kScalarThreeSame[] = {
    {0x01, 0x01, kBhsd, kBhsd},  {0x05, 0x05, kBhsd, kBhsd},   {0x06, 0x08, kD, kD},
    {0x09, 0x09, kBhsd, kBhsd},  {0x0A, 0x0A, kD, kD},         {0x0B, 0x0B, kBhsd, kBhsd},
    {0x10, 0x11, kD, kD},        {0x16, 0x16, kHs, kHs},       {0x1A, 0x1A, 0, kFpHigh},
    {0x1B, 0x1B, kFpLow, 0},     {0x1C, 0x1C, kFpLow, kFp},    {0x1D, 0x1D, 0, kFp},
    {0x1F, 0x1F, kFp, 0}};
constexpr Row kVectorThreeDifferent[] = {
    {0x0, 0x8, kBhs, kBhs},      {0x9, 0x9, kHs, 0},           {0xA, 0xA, kBhs, kBhs},
    {0xB, 0xB, kHs, 0},          {0xC, 0xC, kBhs, kBhs},       {0xD, 0xD, kHs, 0},
    {0xE, 0xE, kB | 0xC0, 0}};
constexpr Row kScalarThreeDifferent[] = {
    {0x9, 0x9, kHs, 0},          {0xB, 0xB, kHs, 0},           {0xD, 0xD, kHs, 0}};
constexpr Row kVectorTwoRegister[] = {
    {0x00, 0x00, kBhs, kB | kH}, {0x01, 0x01, kB, 0},          {0x02, 0x02, kBhs, kBhs},
    {0x03, 0x03, kBhsd, kBhsd},  {0x04, 0x04, kBhs, kBhs},     {0x05, 0x05, kB, kB | kH},
    {0x06, 0x06, kBhs, kBhs},    {0x07, 0x09, kBhsd, kBhsd},   {0x0A, 0x0A, kBhsd, 0},
    {0x0B, 0x0B, kBhsd, kBhsd},  {0x0C, 0x0D, kFpHigh, kFpHigh}, {0x0E, 0x0E, kFpHigh, 0},
    {0x0F, 0x0F, kFpHigh, kFpHigh}, {0x12, 0x12, kBhs, kBhs},  {0x13, 0x13, 0, kBhs},
    {0x14, 0x14, kBhs, kBhs},    {0x16, 0x16, kB | kH, kH},    {0x17, 0x17, kB | kH, 0},
    {0x18, 0x18, kFp, kFpLow},   {0x19, 0x1B, kFp, kFp},       {0x1C, 0x1C, kFpLow | kS, kFpLow | kS},
    {0x1D, 0x1D, kFp, kFp},      {0x1F, 0x1F, 0, kFpHigh}};
constexpr Row kScalarTwoRegister[] = {
    {0x03, 0x03, kBhsd, kBhsd},  {0x07, 0x07, kBhsd, kBhsd},   {0x08, 0x09, kD, kD},
    {0x0A, 0x0A, kD, 0},         {0x0B, 0x0B, kD, kD},         {0x0C, 0x0D, kFpHigh, kFpHigh},
    {0x0E, 0x0E, kFpHigh, 0},    {0x12, 0x12, 0, kBhs},        {0x14, 0x14, kBhs, kBhs},
    {0x16, 0x16, 0, kH},         {0x1A, 0x1B, kFp, kFp},       {0x1C, 0x1C, kFpLow, kFpLow},
    {0x1D, 0x1D, kFp, kFp},      {0x1F, 0x1F, kFpHigh, 0}};
constexpr Shapes kFourOrMoreLanes = 0x2F;
constexpr Shapes kFourSingles = 0x22;
constexpr Row kAcrossLanes[] = {
    {0x03, 0x03, kFourOrMoreLanes, kFourOrMoreLanes}, {0x0C, 0x0C, 0, kFourSingles},
    {0x0A, 0x0A, kFourOrMoreLanes, kFourOrMoreLanes}, {0x0F, 0x0F, 0, kFourSingles},
    {0x1A, 0x1A, kFourOrMoreLanes, kFourOrMoreLanes}, {0x1B, 0x1B, kFourOrMoreLanes, 0}};
constexpr Row kScalarPairwise[] = {
    {0x0C, 0x0C, 0, kFp}, {0x0D, 0x0D, 0, kFpLow}, {0x0F, 0x0F, 0, kFp}, {0x1B, 0x1B, kD, 0}};
constexpr Row kVectorByElement[] = {
    {0x0, 0x0, 0, kHs},          {0x1, 0x1, kFpHigh, 0},       {0x2, 0x2, kHs, kHs},
    {0x3, 0x3, kHs, 0},          {0x4, 0x4, 0, kHs},           {0x5, 0x5, kFpHigh, 0},
    {0x6, 0x6, kHs, kHs},        {0x7, 0x8, kHs, 0},           {0x9, 0x9, kFpHigh, kFpHigh},
    {0xA, 0xA, kHs, kHs},        {0xB, 0xD, kHs, 0}};
constexpr Row kScalarByElement[] = {
    {0x1, 0x1, kFpHigh, 0},      {0x3, 0x3, kHs, 0},           {0x5, 0x5, kFpHigh, 0},
    {0x7, 0x7, kHs, 0},          {0x9, 0x9, kFpHigh, kFpHigh}, {0xB, 0xD, kHs, 0}};
constexpr Row kVectorShift[] = {
    {0x00, 0x00, kBhsd, kBhsd},  {0x02, 0x02, kBhsd, kBhsd},   {0x04, 0x04, kBhsd, kBhsd},
    {0x06, 0x06, kBhsd, kBhsd},  {0x08, 0x08, 0, kBhsd},       {0x0A, 0x0A, kBhsd, kBhsd},
    {0x0C, 0x0C, 0, kBhsd},      {0x0E, 0x0E, kBhsd, kBhsd},   {0x10, 0x14, kBhs, kBhs},
    {0x1C, 0x1C, kFpHigh, kFpHigh}, {0x1F, 0x1F, kFpHigh, kFpHigh}};
constexpr Row kScalarShift[] = {
    {0x00, 0x00, kD, kD},        {0x02, 0x02, kD, kD},         {0x04, 0x04, kD, kD},
    {0x06, 0x06, kD, kD},        {0x08, 0x08, 0, kD},          {0x0A, 0x0A, kD, kD},
    {0x0C, 0x0C, 0, kBhsd},      {0x0E, 0x0E, kBhsd, kBhsd},   {0x10, 0x11, 0, kBhs},
    {0x12, 0x13, kBhs, kBhs},    {0x1C, 0x1C, kFpHigh, kFpHigh}, {0x1F, 0x1F, kFpHigh, kFpHigh}};
// INS (element) has U set, and uses the opcode field for its source lane.
constexpr Shapes kFullRegister = 0xAA;
constexpr Row kVectorCopy[] = {
    {0x0, 0x1, kBhsd, 0}, {0x3, 0x3, kFullRegister, 0}, {0x5, 0x5, kFourOrMoreLanes, 0},
    {0x7, 0x7, 0x15 | kD, 0}, {0x0, 0xF, 0, kFullRegister}};
constexpr Row kScalarCopy[] = {{0x0, 0x0, kBhsd, 0}};
// clang-format on

bool has_shape(Shapes shapes, std::uint32_t word, std::uint64_t size) {
  return size < 4 && bit(shapes, 2 * size + field(word, 30, 30));
}

/// Looks an instruction up in the table of its class's vector or scalar form.
bool is_listed(std::span<const Row> vector, std::span<const Row> scalar, std::uint32_t word,
               std::uint64_t opcode, std::uint64_t size) {
  return std::ranges::any_of(bit(word, 28) ? scalar : vector, [&](const Row& row) {
    return row.first <= opcode && opcode <= row.last &&
           has_shape(bit(word, 29) ? row.u_set : row.u_clear, word, size);
  });
}

bool is_crypto_or_permute(std::uint32_t word) {
  return is(word, "0100 1110 0010 1000 01oo 10nn nnnd dddd") ||
         (is(word, "0101 1110 000m mmmm 0ooo 00nn nnnd dddd") && field(word, 14, 12) != 7) ||
         (is(word, "0101 1110 0010 1000 00oo 10nn nnnd dddd") && field(word, 13, 12) != 3) ||
         is(word, "0q00 1110 000m mmmm 0llo 00nn nnnd dddd") ||
         (is(word, "0q00 1110 ss0m mmmm 0ooo 10nn nnnd dddd") && field(word, 13, 12) != 0 &&
          has_shape(kBhsd, word, field(word, 23, 22))) ||
         (is(word, "0q10 1110 000m mmmm 0iii i0nn nnnd dddd") && (bit(word, 30) || !bit(word, 14)));
}

bool is_advanced_simd(std::uint32_t word) {
  const auto size = field(word, 23, 22);
  if (is(word, "0qus 1110 ss1m mmmm oooo o1nn nnnd dddd")) {
    return is_listed(kVectorThreeSame, kScalarThreeSame, word, field(word, 15, 11), size);
  }
  if (is(word, "0qus 1110 ss1m mmmm oooo 00nn nnnd dddd")) {
    return is_listed(kVectorThreeDifferent, kScalarThreeDifferent, word, field(word, 15, 12), size);
  }
  if (is(word, "0qus 1110 ss10 000o oooo 10nn nnnd dddd")) {
    return is_listed(kVectorTwoRegister, kScalarTwoRegister, word, field(word, 16, 12), size);
  }
  if (is(word, "0qus 1110 ss11 000o oooo 10nn nnnd dddd")) {
    return is_listed(kAcrossLanes, kScalarPairwise, word, field(word, 16, 12), size);
  }
  if (is(word, "0qus 1111 sslm mmmm oooo h0nn nnnd dddd")) {
    return (size != 3 || !bit(word, 21)) &&
           is_listed(kVectorByElement, kScalarByElement, word, field(word, 15, 12), size);
  }
  if (is(word, "0qo0 1111 0000 0iii cccc 01ii iiid dddd")) {
    return !is(word, "0010 1111 0000 0iii 1111 01ii iiid dddd");
  }
  if (is(word, "0qus 1111 0hhh hiii oooo o1nn nnnd dddd")) {
    const std::uint64_t element = std::bit_width(field(word, 22, 19)) - 1;
    return is_listed(kVectorShift, kScalarShift, word, field(word, 15, 11), element);
  }
  if (is(word, "0qus 1110 000i iiii 0ooo o1nn nnnd dddd")) {
    const std::uint64_t element = std::countr_zero(field(word, 20, 16));
    return is_listed(kVectorCopy, kScalarCopy, word, field(word, 14, 11), element);
  }
  return is_crypto_or_permute(word);
}

bool is_integer_conversion(std::uint32_t word) {
  const auto opcode = field(word, 18, 16);
  const bool is_move = opcode >= 6;
  return opcode < 2 || (field(word, 20, 19) == 0 && (!is_move || bit(word, 31) == bit(word, 22)));
}

bool is_scalar_fp(std::uint32_t word) {
  if (is(word, "0001 1110 tt10 001o o100 00nn nnnd dddd")) {
    const auto from = field(word, 23, 22);
    const auto to = field(word, 16, 15);
    return from != to && from != 2 && to != 2;
  }
  if (is(word, "s001 1110 0t1r rooo 0000 00nn nnnd dddd")) {
    return is_integer_conversion(word);
  }
  if (is(word, "s001 1110 0t00 001u ssss ssnn nnnd dddd") ||
      is(word, "s001 1110 0t01 100u ssss ssnn nnnd dddd")) {
    return bit(word, 31) || bit(word, 15);
  }
  return is(word, "1001 1110 1010 111o 0000 00nn nnnd dddd") ||
         is(word, "0001 1111 0txm mmmm xaaa aann nnnd dddd") ||
         is(word, "0001 1110 0t10 000o o100 00nn nnnd dddd") ||
         (is(word, "0001 1110 0t10 01oo o100 00nn nnnd dddd") && field(word, 17, 15) != 5) ||
         is(word, "0001 1110 0t1m mmmm 0010 00nn nnno o000") ||
         is(word, "0001 1110 0t1i iiii iii1 0000 000d dddd") ||
         is(word, "0001 1110 0t1m mmmm cccc x1nn nnnx xxxx") ||
         (is(word, "0001 1110 0t1m mmmm oooo 10nn nnnd dddd") && field(word, 15, 12) <= 8);
}

}  // namespace

bool is_armv8_0_simd(std::uint32_t word) {
  return bit(word, 28) && !bit(word, 30) ? is_scalar_fp(word) : is_advanced_simd(word);
}

}  // namespace edgevp::cpu
