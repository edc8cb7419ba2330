#include "models/cpu/privileged/cluster.h"

#include "models/cpu/privileged/processor.h"

namespace edgevp::cpu {
namespace {

void deliver_event(Processor& sender, Processor& receiver) {
  if (receiver.activity == Processor::Activity::wait_for_event) {
    receiver.wake(sender.timeline().cycles());
    sender.timeline().forget_horizon();
  } else {
    receiver.state.event = true;
  }
}

}  // namespace

Cluster::Cluster() {
  turns.on_leave = [this](unsigned core) { watch_reservation(processors_[core]->state); };
}

unsigned Cluster::add(Processor& processor) {
  processors_.push_back(&processor);
  monitor_.add(processor.state);
  return processors_.size() - 1;
}

void Cluster::send_event(Processor& sender) const {
  for (Processor* receiver : processors_) {
    deliver_event(sender, *receiver);
  }
}

void Cluster::note_store(Processor& writer, std::uint64_t physical, std::uint64_t bytes) const {
  const unsigned broken = monitor_.broken_by(writer.index(), physical, bytes);
  for (Processor* holder : processors_) {
    if (bit(broken, holder->index())) {
      holder->state.exclusive.reset();
      deliver_event(writer, *holder);
    }
  }
}

void Cluster::watch_reservation(const State& state) {
  const std::uint64_t page = page_base(state.exclusive_physical);
  if (state.exclusive && monitor_.watch(page)) {
    for (Processor* processor : processors_) {
      processor->watch(page);
    }
  }
}

}  // namespace edgevp::cpu
