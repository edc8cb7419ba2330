// Running a kernel: the tasklets' states and the services that they ask for.
#include "models/pim/bank.h"

#include <algorithm>
#include <bit>

#include "models/pim/costs.h"
#include "models/pim/print_format.h"

namespace edgevp::pim {

void Bank::load(std::shared_ptr<const Program> program) {
  program_ = std::move(program);
  wram_.clear();
  for (const Program::Data& data : program_->data()) {
    write(data.address, data.bytes);
  }
  if (const std::optional<uint32_t> address = program_->clock_variable()) {
    const auto hertz = uint32_t(config_.clock);
    write(*address, {reinterpret_cast<const uint8_t*>(&hertz), sizeof hertz});
  }
  fault_.reset();
}

void Bank::write(uint32_t address, std::span<const uint8_t> from) {
  if (Wram::holds(address, from.size())) {
    std::ranges::copy(from, wram_.at(address, from.size()).begin());
  } else {
    mram_.write(address, from);
  }
}

void Bank::read(uint32_t address, std::span<uint8_t> to) const {
  if (Wram::holds(address, to.size())) {
    std::ranges::copy(wram_.at(address, to.size()), to.begin());
  } else {
    mram_.read(address, to);
  }
}

void Bank::start() {
  pipeline_ = Pipeline(config_.pipeline_depth, dma_lead());
  states_.fill(State::off);
  alive_ = 0;
  locks_.reset();
  spinners_.fill(0);
  counter_mode_ = PIM_COUNT_CYCLES;
  counter_offset_ = 0;
  counters_ = {};
  fault_.reset();
  warnings_.clear();
  log_.clear();
  boot(0);
}

void Bank::run_until(uint64_t cycle) {
  while (is_running() && pipeline_.cycle() < cycle) {
    if (const std::optional<uint32_t> id = pipeline_.advance()) {
      attend(tasklets_[*id]);
    } else {
      fail_deadlocked();
    }
  }
}

Bank::Counters Bank::counters() const {
  Counters result = counters_;
  result.cycles = pipeline_.cycle();
  result.slots = pipeline_.slots_issued();
  return result;
}

/// The clock has caught up with the instruction at which the tasklet stopped.
void Bank::attend(Tasklet& tasklet) {
  const Instruction& instruction = program_->code()[tasklet.pc];
  if (states_[tasklet.id] == State::resuming || tasklet.stop == Tasklet::Stop::quantum) {
    proceed(tasklet);
  } else if (tasklet.stop == Tasklet::Stop::service) {
    serve(tasklet, instruction);
  } else if (tasklet.stop == Tasklet::Stop::memory) {
    access_mram(tasklet, instruction);
  } else {
    fail_instruction(tasklet, instruction);
  }
}

/// Executes the tasklet's next stretch, after the instruction that it stopped at.
void Bank::proceed(Tasklet& tasklet, uint32_t extra_slots) {
  tasklet.pc += tasklet.stop == Tasklet::Stop::quantum ? 0 : 1;
  const Tasklet::Stretch stretch = tasklet.run(program_->code(), wram_, kQuantum);
  counters_.instructions += stretch.instructions;
  states_[tasklet.id] = State::issuing;
  pipeline_.issue(tasklet.id, stretch.slots + extra_slots);
}

void Bank::serve(Tasklet& tasklet, const Instruction& instruction) {
  const uint32_t first = tasklet.x[instruction.rs1];
  const uint32_t second = tasklet.x[instruction.rs2];
  const uint32_t third = instruction.rd == reg::kDiscard ? 0 : tasklet.x[instruction.rd];
  const auto lock = uint8_t(first);
  switch (instruction.immediate) {
    case PIM_SERVICE_DMA_READ:
      return copy(tasklet, Direction::read, first, second, third);
    case PIM_SERVICE_DMA_WRITE:
      return copy(tasklet, Direction::write, first, second, third);
    case PIM_SERVICE_ACQUIRE:
      return acquire(tasklet, lock);
    case PIM_SERVICE_PRINT:
      return print(tasklet, first, second, third);
    case PIM_SERVICE_FAULT:
      return fail_on_request(tasklet, first, second, third);
    case PIM_SERVICE_EXIT:
      states_[tasklet.id] = State::off;
      --alive_;
      return;
    case PIM_SERVICE_SLEEP:
      states_[tasklet.id] = State::sleeping;
      return release(tasklet, lock);
    case PIM_SERVICE_BOOT:
      boot(first);
      break;
    case PIM_SERVICE_SET_STACK:
      tasklet.stack_limit = first;
      tasklet.stack_top = second;
      break;
    case PIM_SERVICE_TRY_ACQUIRE:
      tasklet.x[instruction.rd] = locks_[lock] ? 0 : 1;
      locks_[lock] = true;
      break;
    case PIM_SERVICE_RELEASE:
      release(tasklet, lock);
      break;
    case PIM_SERVICE_WAKE:
      wake(first);
      break;
    default:
      use_counter(tasklet, instruction.immediate == PIM_SERVICE_COUNTER_SET);
  }
  proceed(tasklet);
}

void Bank::boot(uint32_t id) {
  if (id < tasklets_.size() && states_[id] == State::off) {
    tasklets_[id] = {.id = id, .pc = program_->entry()};
    ++alive_;
    proceed(tasklets_[id]);
  }
}

void Bank::wake(uint32_t id) {
  if (id < tasklets_.size() && states_[id] == State::sleeping) {
    proceed(tasklets_[id]);
  }
}

void Bank::acquire(Tasklet& tasklet, uint8_t lock) {
  if (locks_[lock]) {
    states_[tasklet.id] = State::spinning;
    spinners_[lock] |= 1U << tasklet.id;
    pipeline_.spin(tasklet.id);
  } else {
    locks_[lock] = true;
    proceed(tasklet);
  }
}

/// Tasklets issue in the order of their numbers, so the first spinner after the holder takes the
/// lock in this very round. Failing that, the first of all takes it in the next.
void Bank::release(const Tasklet& holder, uint8_t lock) {
  if (spinners_[lock] == 0) {
    locks_[lock] = false;
    return;
  }
  const uint32_t later = spinners_[lock] & (~0U << holder.id);
  const uint32_t heir = std::countr_zero(later != 0 ? later : spinners_[lock]);
  spinners_[lock] &= ~(1U << heir);
  states_[heir] = State::resuming;
  pipeline_.issue(heir, later != 0 ? 0 : 1);
}

void Bank::print(Tasklet& tasklet, uint32_t format, uint32_t arguments, uint32_t wide) {
  static constexpr std::string_view kFull = "\n[the log is full]\n";
  const std::string text = format_print(wram_, format, arguments, wide);
  if (!log_.ends_with(kFull)) {
    log_ += log_.size() + text.size() + kFull.size() <= abi::pim::kMaxLogBytes ? text : kFull;
  }
  proceed(tasklet, text.size() * costs::kPrintPerByte);
}

/// What the performance counter counts in its present mode.
uint64_t Bank::counted() const {
  return counter_mode_ == PIM_COUNT_CYCLES         ? pipeline_.cycle()
         : counter_mode_ == PIM_COUNT_INSTRUCTIONS ? pipeline_.slots_issued()
                                                   : 0;
}

void Bank::use_counter(Tasklet& tasklet, bool configure) {
  constexpr uint64_t kResolution = 16;
  const uint64_t value = counted() + counter_offset_;
  if (configure) {
    if (tasklet.x[reg::kA0] != PIM_COUNT_SAME) {
      counter_mode_ = tasklet.x[reg::kA0];
    }
    counter_offset_ = (tasklet.x[reg::kA1] != 0 ? 0 : value) - counted();
  }
  tasklet.set_pair(reg::kA0, value / kResolution * kResolution);
}

}  // namespace edgevp::pim
