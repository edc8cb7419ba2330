// The C functions of a training or inference step.

#include <tee_client.h>

#include <algorithm>
#include <vector>

#include "sw/devices/secure/client/c_client.h"

// Weak, because DarkneTZ's own sources define them too.
[[gnu::weak]] float* net_input_back;
[[gnu::weak]] float* net_delta_back;
[[gnu::weak]] float* net_output_back;

namespace edgevp::tee_client {
namespace {

std::vector<float> returned_input;
std::vector<float> returned_delta;
std::vector<float> returned_output;

std::size_t values_in(int size, int batch) {
  return size > 0 && batch > 0 ? std::size_t{1} * size * batch : 0;
}

Client::ConstFloats given(const float* values, int size, int batch) {
  return {values, values != nullptr ? values_in(size, batch) : 0};
}

/// Sizes `storage` for a tensor that is about to come back, and points `global` at it.
Client::Floats expect(std::vector<float>& storage, float*& global, int size, int batch) {
  storage.assign(values_in(size, batch), 0);
  global = storage.data();
  return storage;
}

void copy_back(const std::vector<float>& storage, float* to) {
  if (to != nullptr) {
    std::ranges::copy(storage, to);
  }
}

}  // namespace

extern "C" {

void net_truth_CA(float* truth, int size, int batch) {
  check(the_client().send_truth(given(truth, size, batch)));
}

void forward_network_CA(float* input, int size, int batch, int train) {
  check(the_client().forward(given(input, size, batch), train != 0));
}

void forward_network_back_CA(float* output, int size, int batch) {
  if (check(the_client().fetch(Command::forward_back,
                               expect(returned_input, net_input_back, size, batch)))) {
    copy_back(returned_input, output);
  }
}

void backward_network_back_CA_addidion(float* output, float* delta, int size, int batch) {
  if (check(the_client().fetch(Command::backward_back_add,
                               expect(returned_input, net_input_back, size, batch)))) {
    copy_back(returned_input, output);
    expect(returned_delta, net_delta_back, size, batch);
    copy_back(returned_delta, delta);
  }
}

void backward_network_back_CA(float* output, int size, int batch, float* delta) {
  check(the_client().send_delta(given(delta, size, batch), given(output, size, batch)));
}

void backward_network_CA(float* input, int size, int batch, int /*train*/) {
  check(the_client().backward(given(input, size, batch)));
}

void backward_network_CA_addidion(float* input, float* delta, int size, int batch) {
  if (check(the_client().fetch_input_delta(expect(returned_delta, net_delta_back, size, batch),
                                           expect(returned_input, net_input_back, size, batch)))) {
    copy_back(returned_input, input);
    copy_back(returned_delta, delta);
  }
}

void update_network_CA(update_args arguments) {
  check(the_client().send(
      Command::update,
      abi::secure::Update{arguments.batch, arguments.adam, arguments.t, arguments.learning_rate,
                          arguments.momentum, arguments.decay, arguments.B1, arguments.B2,
                          arguments.eps}));
}

void calc_network_loss_CA(int passes, int batch) {
  check(the_client().send(Command::calc_loss, abi::secure::CalcLoss{passes, batch}));
}

void net_output_return_CA(int size, int batch) {
  check(the_client().fetch(Command::output_return,
                           expect(returned_output, net_output_back, size, batch)));
}

}  // extern "C"

}  // namespace edgevp::tee_client
