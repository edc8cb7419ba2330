#include "models/rtl/lite_adapter.h"

#include <fmt/core.h>

namespace edgevp::rtl {

LiteToPins::LiteToPins(Clock& clock, const LitePins& pins, std::uint32_t bytes)
    : clock_(clock),
      pins_(clock.ports().checked(pins)),
      address_mask_(bytes - 1),
      read_address_(pins.arvalid, pins.arready),
      write_address_(pins.awvalid, pins.awready),
      write_data_(pins.wvalid, pins.wready),
      read_data_(pins.rvalid, pins.rready),
      write_response_(pins.bvalid, pins.bready) {
  clock.add(*this);
}

bool LiteToPins::perform(LiteAccess& access) {
  port_.lock();
  access_ = &access;
  restart();
  sc_core::wait(finished_);
  port_.unlock();
  return okay_;
}

void LiteToPins::drive(std::uint64_t edge) {
  if (access_ != nullptr && edge >= first_edge_ + kTimeoutCycles) {
    clock_.warn(
        "no answer",
        fmt::format("no answer to the access at offset {:#x} in {} cycles; a board would hang",
                    access_->address, kTimeoutCycles),
        access_->pc);
    finish(false);
  }
  const bool started = access_ != nullptr && edge >= first_edge_;
  const bool reading = started && !access_->is_write;
  const bool writing = started && access_->is_write;
  if (reading) {
    pins_.araddr.write(access_->address & address_mask_);
  } else if (writing) {
    pins_.awaddr.write(access_->address & address_mask_);
    pins_.wdata.write(access_->data);
    pins_.wstrb.write(access_->strobes);
  }
  Stalls& stalls = clock_.stalls();
  read_address_.drive(reading && address_due_, stalls);
  write_address_.drive(writing && address_due_, stalls);
  write_data_.drive(writing && data_due_, stalls);
  read_data_.drive(reading, stalls);
  write_response_.drive(writing, stalls);
}

Adapter::Activity LiteToPins::sample() {
  const Activity activity = access_ != nullptr ? Activity::registers : Activity::none;
  sample_response(read_data_, pins_.rvalid, pins_.rresp, false);
  sample_response(write_response_, pins_.bvalid, pins_.bresp, true);
  if (read_address_.sample() || write_address_.sample()) {
    address_due_ = false;
  }
  if (write_data_.sample()) {
    data_due_ = false;
  }
  return activity;
}

void LiteToPins::sample_response(Sink& channel, Pin valid, Pin response, bool is_write) {
  const std::uint32_t data = is_write ? 0 : pins_.rdata.read();
  Sink::Sample sampled = channel.sample(std::uint64_t{response.read()} << 32 | data);
  const bool expected =
      access_ != nullptr && access_->is_write == is_write && !address_due_ && !data_due_;
  if (valid.high() && !expected) {
    sampled = {.violation = "VALID rose before a request had been taken"};
  }
  if (sampled.violation != nullptr) {
    clock_.warn("handshake", fmt::format("on the AXI-Lite {} channel, {}", is_write ? 'B' : 'R',
                                         sampled.violation));
  }
  if (sampled.taken && expected) {
    access_->data = data;
    finish(!response.high());
  }
}

void LiteToPins::hold_in_reset() {
  for (Source* source : {&read_address_, &write_address_, &write_data_}) {
    source->drive(false, clock_.stalls());
  }
  read_data_.reset();
  write_response_.reset();
  if (access_ != nullptr) {
    restart();
  }
}

void LiteToPins::restart() {
  address_due_ = true;
  data_due_ = access_->is_write;
  first_edge_ = clock_.wake();
}

void LiteToPins::finish(bool okay) {
  okay_ = okay;
  access_ = nullptr;
  finished_.notify();
}

}  // namespace edgevp::rtl
