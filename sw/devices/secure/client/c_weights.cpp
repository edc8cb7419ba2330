// The C functions that move parameters.

#include <math.h>
#include <tee_client.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "sw/devices/secure/abi/sealed.h"
#include "sw/devices/secure/client/c_client.h"

namespace edgevp::tee_client {
namespace {

namespace sealed = abi::sealed;

/// What save_weights_CA could not return: the header of each chunk. The first and last bytes of the
/// text tell its array from others, and from other versions of itself.
struct KeptSeal {
  Client::Array array;
  std::uint64_t ends;
  std::vector<sealed::ChunkHeader> headers;
};

std::vector<KeptSeal> kept_seals;

Client::Array array_of(int count, int layer, char letter) {
  return {static_cast<std::uint32_t>(layer), letter,
          static_cast<std::uint32_t>(std::max(count, 0))};
}

std::uint64_t ends_of(const float* values, const Client::Array& array) {
  if (array.floats == 0) {
    return 0;
  }
  return std::uint64_t{std::bit_cast<std::uint32_t>(values[0])} << 32 |
         std::bit_cast<std::uint32_t>(values[array.floats - 1]);
}

const KeptSeal* find_seal(const float* values, const Client::Array& array) {
  const auto found = std::ranges::find_if(kept_seals, [&](const KeptSeal& seal) {
    return seal.array.floats == array.floats && seal.ends == ends_of(values, array);
  });
  return found == kept_seals.end() ? nullptr : &*found;
}

/// Calls `visit` with each chunk's index, header, text, place in the plain array and length.
template <typename Visit>
void for_each_chunk(std::vector<std::byte>& chunks, float* values, std::uint32_t floats,
                    Visit visit) {
  for (sealed::ChunkContext context{{.floats = floats}}; !context.at_end(); ++context.index) {
    std::byte* const header = &chunks[std::size_t{context.index} * sealed::kChunkBytes];
    visit(context.index, header, header + sizeof(sealed::ChunkHeader),
          reinterpret_cast<std::byte*>(values) + context.text_offset(), context.text_bytes());
  }
}

/// Of random bits, more than a third are beyond any weight: encrypted data soon gives itself away.
bool looks_like_weights(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return fabsf(value) < 0x1p32F; });
}

}  // namespace

extern "C" {

void save_weights_CA(float* values, int count, int layer, char array) {
  KeptSeal seal{.array = array_of(count, layer, array)};
  std::vector<std::byte> chunks(tee_sealed_bytes(count));
  if (!check(the_client().save_sealed(seal.array, chunks.data()))) {
    return;
  }
  for_each_chunk(chunks, values, seal.array.floats,
                 [&](auto /*index*/, auto* header, auto* text, auto* plain, auto bytes) {
                   std::memcpy(&seal.headers.emplace_back(), header, sizeof(sealed::ChunkHeader));
                   std::memcpy(plain, text, bytes);
                 });
  seal.ends = ends_of(values, seal.array);
  kept_seals.push_back(std::move(seal));
}

void transfer_weights_CA(float* values, int count, int layer, char array, int transposed) {
  const Client::Array name = array_of(count, layer, array);
  const KeptSeal* seal = find_seal(values, name);
  if (seal == nullptr) {
    check(looks_like_weights({values, name.floats})
              ? the_client().load_plain(name, values, transposed != 0 && array == 'w')
              : Status::not_authentic);
    return;
  }
  std::vector<std::byte> chunks(tee_sealed_bytes(count));
  for_each_chunk(chunks, values, name.floats,
                 [&](auto index, auto* header, auto* text, auto* plain, auto bytes) {
                   std::memcpy(header, &seal->headers[index], sizeof(sealed::ChunkHeader));
                   std::memcpy(text, plain, bytes);
                 });
  check(the_client().load_sealed(name, chunks.data()));
}

size_t tee_sealed_bytes(int count) {
  return sealed::bytes_for(std::max(count, 0));
}

void tee_save_sealed(void* sealed_array, int count, int layer, char array) {
  check(the_client().save_sealed(array_of(count, layer, array),
                                 static_cast<std::byte*>(sealed_array)));
}

void tee_load_sealed(const void* sealed_array, int count, int layer, char array) {
  check(the_client().load_sealed(array_of(count, layer, array),
                                 static_cast<const std::byte*>(sealed_array)));
}

}  // extern "C"

}  // namespace edgevp::tee_client
