#include "sw/devices/secure/application/parameter_port.h"

#include <cstring>

#include "sw/plan/parameter_arrays.h"

namespace edgevp::secure {

namespace sealed = abi::sealed;

namespace {

std::byte* bytes_of(float* values) {
  return reinterpret_cast<std::byte*>(values);
}

}  // namespace

Status ParameterPort::find(std::int32_t layer, char letter, std::int32_t count,
                           Array& array) const {
  const Design& design = network_.design();
  const std::uint32_t index = static_cast<std::uint32_t>(layer) + design.origin;
  if (layer < 0 || index >= design.network.layer_count || !design.part[index]) {
    return Status::bad_argument;
  }
  const plan::Layer& spec = design.network.layers[index];
  const plan::Extent extent = plan::array_extent(spec, letter);
  const std::optional<std::uint32_t> state = plan::state_array_of(letter);
  float* const base = state ? network_.entry(index).state : network_.entry(index).parameters;
  if (extent.count == 0 || base == nullptr ||
      state.value_or(0) >= plan::state_arrays(design.network.schedule.optimizer)) {
    return Status::bad_argument;
  }
  if (static_cast<std::uint64_t>(count) != extent.count) {
    return Status::bad_length;
  }
  array = {.slot = static_cast<std::uint32_t>(index * kLetters.size() + kLetters.find(letter)),
           .layer = &spec,
           .name = {design.whole_index(index), static_cast<std::uint32_t>(letter), extent.count},
           .values = base + state.value_or(0) * plan::parameter_layout(spec).count + extent.offset,
           .is_concealed = network_.conceals(index)};
  return Status::ok;
}

void ParameterPort::set_torn(const Array& array, bool torn) {
  torn_arrays_ += static_cast<int>(torn) - static_cast<int>(torn_[array.slot]);
  torn_[array.slot] = torn;
}

Status ParameterPort::load(const Request& request) {
  const auto fields = request.read<abi::secure::TransWei>(sizeof(abi::secure::LargeBuffer));
  Array array;
  if (const Status status = find(fields.layer, fields.array, fields.count, array);
      status != Status::ok) {
    return status;
  }
  const Fragment fragment = Fragment::incoming(request, request.buffer_bytes());
  const bool is_sealed = fragment.total == sealed::bytes_for(array.name.floats);
  if (!is_sealed && fragment.total != sizeof(float) * array.name.floats) {
    return Status::bad_length;
  }
  const bool transposed = fields.transposed != 0;
  if (transposed &&
      (is_sealed || fields.array != 'w' || array.layer->kind != plan::LayerKind::connected)) {
    return Status::bad_argument;
  }
  if (const Status status = transfer_.admit(request.command(), fragment, abi::secure::kLargeBuffer,
                                            2 * array.slot + (transposed ? 1 : 0));
      status != Status::ok) {
    return status;
  }

  if (is_sealed) {
    if (const Status status = load_sealed(request, fragment, array); status != Status::ok) {
      return status;
    }
  } else if (transposed) {
    load_transposed(request, fragment, array);
  } else {
    request.read_buffer(bytes_of(array.values) + fragment.offset, 0, fragment.bytes);
  }
  set_torn(array, !fragment.is_last());
  return Status::ok;
}

void ParameterPort::load_transposed(const Request& request, const Fragment& fragment,
                                    const Array& array) {
  const std::size_t outputs = array.layer->filters;
  const std::size_t inputs = array.layer->input.size();
  for (std::size_t from = 0; from < fragment.bytes; from += sizeof(float)) {
    const std::size_t index = (fragment.offset + from) / sizeof(float);
    request.read_buffer(array.values + index % outputs * inputs + index / outputs, 0, sizeof(float),
                        from);
  }
}

Status ParameterPort::load_sealed(const Request& request, const Fragment& fragment,
                                  const Array& array) {
  if (!fragment.is_last() && fragment.bytes % sealed::kChunkBytes != 0) {
    return Status::bad_length;
  }
  sealed::ChunkContext& context = chunk_.context;
  if (fragment.is_first()) {
    context = {.array = array.name};
  }
  for (std::size_t from = 0; from < fragment.bytes; from += sealed::kChunkBytes) {
    request.read_buffer(&chunk_, 0, sizeof chunk_.header + context.text_bytes(), from);
    context.version = chunk_.header.version;
    context.flags = chunk_.header.flags;
    if (const Status status = services_.unseal(chunk_); status != Status::ok) {
      return status;
    }
    if (context.version != sealed::kVersion) {
      return Status::unsupported;
    }
    if ((context.flags & sealed::kConcealed) != 0 && !array.is_concealed) {
      return Status::not_permitted;
    }
    set_torn(array, true);
    std::memcpy(bytes_of(array.values) + context.text_offset(), chunk_.text, context.text_bytes());
    context.advance(chunk_.header.tag);
  }
  return Status::ok;
}

Status ParameterPort::save(Request& request) {
  const auto fields = request.read<abi::secure::SaveWei>();
  Array array;
  if (const Status status = find(fields.layer, fields.array, fields.count, array);
      status != Status::ok) {
    return status;
  }
  const Fragment fragment = Fragment::outgoing(request, sealed::bytes_for(array.name.floats));
  if (const Status status =
          transfer_.admit(request.command(), fragment, sealed::kChunkBytes, array.slot);
      status != Status::ok) {
    return status;
  }

  sealed::ChunkContext& context = chunk_.context;
  if (fragment.is_first()) {
    context = {.array = array.name};
    context.flags = array.is_concealed ? sealed::kConcealed : 0;
  }
  chunk_.header = {.flags = context.flags};
  std::memcpy(chunk_.text, bytes_of(array.values) + context.text_offset(), context.text_bytes());
  if (const Status status = services_.seal(chunk_); status != Status::ok) {
    return status;
  }
  request.write_buffer(0, &chunk_, fragment.bytes);
  request.set_total(fragment.total);
  context.advance(chunk_.header.tag);
  return Status::ok;
}

}  // namespace edgevp::secure
