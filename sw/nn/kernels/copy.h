#pragma once

#include <cstddef>
#include <cstdint>

/// Moving and adding up data.
namespace edgevp::nn {

void fill(float* to, size_t count, float value);
void copy(float* to, const float* from, size_t count);
/// to += factor x from
void add_to(float* to, const float* from, size_t count, float factor = 1);

/// Writes the transpose of the `rows` x `columns` matrix `from`.
void transpose(float* to, const float* from, size_t rows, size_t columns);
/// The same for rows that lie `stride` apart.
void transpose(float* to, const float* from, size_t rows, size_t columns, size_t stride);

/// Gathers the samples `indices[0..batch)`, each of `size` values, as [value][sample].
void gather_samples(float* to, const float* samples, size_t size, const uint32_t* indices,
                    size_t batch);

/// The same for pixels, which it divides by 255. It reads up to 15 bytes past a sample.
void gather_samples(float* to, const uint8_t* samples, size_t size, const uint32_t* indices,
                    size_t batch);

}  // namespace edgevp::nn
