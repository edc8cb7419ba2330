#include "models/gradient/block.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "models/common/error.h"
#include "models/gradient/compiled_rtl.h"
#include "models/rtl/lite_adapter.h"
#include "models/rtl/stream_adapters.h"

namespace edgevp::gradient {
namespace {

/// From the address to the response, as in rtl/gradient_registers.sv.
constexpr std::uint64_t kReadCycles = 2;
constexpr std::uint64_t kWriteCycles = 1;

std::vector<std::string> name_registers(const Shape& shape) {
  std::vector<std::string> names(abi::gradient::kFirstResult / sizeof(std::uint32_t));
  for (std::uint32_t output = 1; output <= shape.outputs; ++output) {
    for (std::uint32_t input = 0; input <= shape.inputs; ++input) {
      names.push_back(input == 0 ? fmt::format("bias{}", output)
                                 : fmt::format("w{}_{}", output, input));
      names.push_back(names.back() + "_ap_vld");
    }
  }
  return names;
}

}  // namespace

struct Block::Rtl {
  Rtl(const Config& config, Probe& probe)
      : compiled(instantiate_rtl(config.shape)),
        clock("clock", *compiled.design, compiled.clock, compiled.reset_n, config.logic, probe),
        stream(clock, compiled.stream),
        registers(clock, compiled.registers, decoded_bytes(config.shape)) {
    const unsigned bits = clock.ports().sized(compiled.registers.araddr).bits();
    if (std::cmp_less(bits, std::bit_width(decoded_bytes(config.shape) - 1))) {
      throw InputError(
          "{}: the Verilog's register port has {} address bits, too few for {} results; "
          "EDGEVP_GRADIENT_SHAPES must give the size that it was made for",
          clock.device(), bits, config.shape.results());
    }
  }

  CompiledRtl compiled;
  rtl::Clock clock;
  rtl::StreamToPins stream;
  rtl::LiteToPins registers;
};

Block::Block(const sc_core::sc_module_name& name, const Config& config, Probe& probe)
    : sc_module(name),
      registers("registers", config.latency, std::bind_front(&Block::perform, this)),
      stream("stream", std::bind_front(&Block::receive, this)),
      shape_(config.shape),
      probe_(probe),
      edges_(config.logic.clock),
      behaviour_(config.shape, config.schedule, std::bind_front(&Block::warn, this)),
      register_names_(name_registers(config.shape)) {
  SC_METHOD(on_reset);
  sensitive << reset.pos();
  dont_initialize();
  if (config.model == Model::rtl) {
    rtl_ = std::make_unique<Rtl>(config, probe);
    rtl_->clock.reset(reset);
  }
}

Block::~Block() = default;

std::string_view Block::register_name(std::uint64_t offset) const {
  const std::uint64_t word = offset / sizeof(std::uint32_t);
  return word < register_names_.size() ? register_names_[word] : std::string_view{};
}

rtl::Clock* Block::rtl_clock() const {
  return rtl_ ? &rtl_->clock : nullptr;
}

bool Block::receive(const Beats& beats) {
  if (rtl_) {
    const bool taken = rtl_->stream.receive(beats);
    if (taken) {
      take(beats, edges_.next() - beats.count());
    }
    return taken;
  }
  if (reset.read()) {
    return false;
  }

  const std::uint64_t edge = edges_.next();
  if (edge - 1 > behaviour_.busy_until()) {
    report_busy();
  }
  busy_from_ = busy_from_.value_or(std::max(edge - 1, busy_reported_));
  const std::uint64_t last_edge = take(beats, edge);
  wait(edges_.until(last_edge), reset.posedge_event());
  if (reset.read()) {
    return false;
  }
  if (beats.last || behaviour_.between_batches()) {
    report_busy();
  }
  return true;
}

std::uint64_t Block::take(const Beats& beats, std::uint64_t edge) {
  words_.resize(beats.count());
  for (std::size_t beat = 0; beat < words_.size(); ++beat) {
    words_[beat] = beats.word(beat);
  }
  pc_ = beats.pc;
  return behaviour_.take(words_, beats.last, edge);
}

bool Block::perform(rtl::LiteAccess& access) {
  if (!rtl_ && reset.read()) {
    wait(reset.negedge_event());
  }
  const std::uint64_t edge = edges_.next();
  pc_ = access.pc;
  const std::uint32_t modelled = access.is_write ? 0 : behaviour_.read(access.address, edge);
  if (rtl_) {
    return rtl_->registers.perform(access);
  }
  access.data = modelled;
  wait(edges_.until(edge + (access.is_write ? kWriteCycles : kReadCycles)));
  return true;
}

void Block::on_reset() {
  report_busy();
  behaviour_.reset();
}

void Block::report_busy() {
  if (busy_from_) {
    const std::uint64_t end = reset.read() ? edges_.next() : behaviour_.busy_until();
    busy_reported_ = std::max(*busy_from_, std::min(end, behaviour_.busy_until()));
    probe_.busy(basename(), "stream", edges_.time_of(*busy_from_), edges_.time_of(busy_reported_));
    busy_from_.reset();
  }
}

void Block::warn(Behaviour::Misuse misuse, const std::string& cause) {
  static constexpr const char* kKinds[] = {"short packet", "long packet", "lost value",
                                           "early read"};
  probe_.warning({.time = now(),
                  .device = basename(),
                  .cause = cause,
                  .pc = pc_,
                  .kind = kKinds[static_cast<int>(misuse)]});
}

}  // namespace edgevp::gradient
