#include "models/gic/gic.h"

#include <utility>

namespace edgevp::gic {

Frame::Frame(const sc_core::sc_module_name& name, Probe& probe, Picoseconds latency,
             Arbiter& arbiter, std::function<void()> changed)
    : RegisterDevice(name, probe, latency), arbiter_(arbiter), changed_(std::move(changed)) {}

void Frame::add(std::uint32_t offset, Register description) {
  if (description.write) {
    description.write = [this, write = description.write](std::uint32_t value) {
      write(value);
      changed_();
    };
  }
  if (description.after_read) {
    description.after_read = [this, effect = description.after_read] {
      effect();
      changed_();
    };
  }
  define(offset, std::move(description));
}

std::uint8_t Frame::priority_as_read(std::uint8_t priority) const {
  if (secure()) {
    return priority;
  }
  return priority < abi::gic::kFirstNormalPriority ? 0 : priority << 1;
}

std::uint8_t Frame::priority_as_written(std::uint32_t value) const {
  return secure() ? value : abi::gic::kFirstNormalPriority | (value & 0xff) >> 1;
}

Gic::Gic(const sc_core::sc_module_name& name, const Config& config, Probe& probe)
    : sc_module(name),
      arbiters_(config.cores),
      distributor("gic_distributor", probe, config.latency, arbiters_.front(),
                  [this] { update(); }),
      cpu_interface("gic_cpu", probe, config.latency, arbiters_.front(), [this] { update(); }) {
  for (Arbiter& arbiter : arbiters_) {
    arbiter.join(arbiters_);
    if (config.handed_to_normal_world) {
      for (Interrupt& interrupt : arbiter.interrupts) {
        interrupt.group1 = true;
      }
      arbiter.priority_mask = abi::gic::kLowestPriority;
    }
  }
}

void Gic::end_of_elaboration() {
  for (unsigned core = 0; core < arbiters_.size(); ++core) {
    listen(core == 0 ? lines : further_cores[core - 1].lines, arbiters_[core]);
  }
}

void Gic::listen(sc_core::sc_vector<Line>& inputs, Arbiter& arbiter) {
  for (unsigned id = 0; id < inputs.size(); ++id) {
    if (inputs[id].size() != 0) {
      sc_core::sc_spawn_options options;
      options.spawn_method();
      options.set_sensitivity(&inputs[id]->value_changed_event());
      const auto sample = [this, &inputs, &arbiter, id] {
        arbiter.set_line(id, inputs[id]->read());
        update();
      };
      sc_core::sc_spawn(sample, nullptr, &options);
    }
  }
}

void Gic::update() {
  for (unsigned core = 0; core < arbiters_.size(); ++core) {
    const std::optional<unsigned> id = arbiters_[core].signalled();
    const bool as_fiq = id && arbiters_[core].is_fiq(*id);
    (core == 0 ? irq : further_cores[core - 1].irq).set(id && !as_fiq);
    (core == 0 ? fiq : further_cores[core - 1].fiq).set(as_fiq);
  }
}

}  // namespace edgevp::gic
