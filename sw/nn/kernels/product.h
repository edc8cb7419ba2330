#pragma once

#include <cstddef>
#include <cstdint>

/// The two matrix products that carry all the multiply-accumulates of training.
namespace edgevp::nn {

/// A matrix whose rows are contiguous. Row i starts at `offsets[i]`, or without a list at
/// i x `stride`. Listed rows let a convolution read its input in place, with no im2col copy.
template <typename Element>
struct Rows {
  Element* data = nullptr;
  size_t stride = 0;
  const uint32_t* offsets = nullptr;

  Element* row(size_t index) const {
    return data + (offsets != nullptr ? offsets[index] : index * stride);
  }
  /// The part from (`first_row`, `first_column`) on.
  Rows from(size_t first_row, size_t first_column) const {
    return offsets != nullptr ? Rows{data + first_column, stride, offsets + first_row}
                              : Rows{data + first_row * stride + first_column, stride};
  }
};

/// C = A B, or C += A B. C is `rows` x `columns`, and B is `depth` x `columns`.
struct Product {
  size_t rows = 0;
  size_t columns = 0;
  size_t depth = 0;
  Rows<const float> a;  ///< Not listed if it is transposed.
  Rows<const float> b;  ///< Not listed if A is transposed.
  Rows<float> c;        ///< Its rows may overlap if `accumulate` is set.
  bool a_transposed = false;
  bool accumulate = false;
  size_t overlapping_rows = 1;  ///< Listed rows of C overlap only within groups of this many.
};

void multiply(const Product& product);

/// C += A B^T: element (i, j) of C gains the dot product of row i of A and row j of B. A row is
/// made of `pieces` runs of `length` floats, which lie `a_pitch` or `b_pitch` apart.
struct DotProducts {
  size_t rows = 0;
  size_t columns = 0;
  size_t length = 0;
  size_t pieces = 1;
  Rows<const float> a;  ///< Never listed.
  Rows<const float> b;
  Rows<float> c;
  size_t a_pitch = 0;
  size_t b_pitch = 0;
};

void accumulate(const DotProducts& products);

/// Calls `body(first, size)` for tiles of at most `limit` that cover `count`, as equal as possible:
/// a thin last tile would waste the registers.
template <typename Body>
void for_each_tile(size_t count, size_t limit, Body body) {
  const size_t tiles = (count + limit - 1) / limit;
  const size_t size = count / tiles;
  const size_t larger = count % tiles;
  for (size_t tile = 0, first = 0; tile < tiles; ++tile) {
    const size_t this_size = size + (tile < larger ? 1 : 0);
    body(first, this_size);
    first += this_size;
  }
}

}  // namespace edgevp::nn
