// The C functions that set up and end a run.

#include <err.h>
#include <tee_client.h>

#include <array>

#include "sw/devices/secure/client/c_client.h"

namespace edgevp::tee_client {
namespace {

namespace wire = abi::secure;

alignas(64) Message shared_message;
constinit Client client(shared_message, invoke);
void (*error_handler)(const char* function, std::uint32_t status);

// In the order of Darknet's enumerations.
constexpr std::array kActivationNames = {"logistic", "relu",    "relie", "linear", "ramp",
                                         "tanh",     "plse",    "leaky", "elu",    "loggy",
                                         "stair",    "hardtan", "lhtan", "selu"};
constexpr std::array kCostNames = {"sse", "masked", "L1", "seg", "smooth", "wgan"};

/// A value outside the enumeration has no name, which the secure side refuses.
std::string_view name_in(std::span<const char* const> names, std::size_t value) {
  return value < names.size() ? names[value] : "";
}

}  // namespace

Client& the_client() {
  return client;
}

bool check(Status status, const char* function) {
  if (status == Status::ok) {
    return true;
  }
  if (error_handler != nullptr) {
    error_handler(function, static_cast<std::uint32_t>(status));
    return false;
  }
  if (status == Status::out_of_memory) {
    const auto shortage = client.answer<wire::Shortage>();
    errx(1, "%s: %s (the layers so far need %lu bytes, and there are %lu)", function,
         describe(status), shortage.needed, shortage.capacity);
  }
  errx(1, "%s: %s", function, describe(status));
}

extern "C" {

void make_network_CA(int layers, float learning_rate, float momentum, float decay, int time_steps,
                     int no_truth, int batch, int subdivisions, int random, int adam, float b1,
                     float b2, float eps, int height, int width, int channels, int inputs,
                     int max_crop, int min_crop, float max_ratio, float min_ratio, int center,
                     float clip, float angle, float aspect, float saturation, float exposure,
                     float hue, int burn_in, float power, int max_batches) {
  check(client.send(
      Command::make_network,
      wire::MakeNetwork{
          layers,     time_steps,  no_truth,  batch,         subdivisions, random,   adam,
          height,     width,       channels,  inputs,        max_crop,     min_crop, center,
          burn_in,    max_batches, 0,         learning_rate, momentum,     decay,    b1,
          b2,         eps,         max_ratio, min_ratio,     clip,         angle,    aspect,
          saturation, exposure,    hue,       power}));
}

void make_convolutional_layer_CA(int batch, int height, int width, int channels, int filters,
                                 int groups, int size, int stride, int padding,
                                 ACTIVATION activation, int batch_normalize, int binary, int xnor,
                                 int adam, int flipped, float dot) {
  check(client.send(Command::make_conv,
                    wire::MakeConv{batch, height, width, channels, filters, groups, size, stride,
                                   padding, batch_normalize, binary, xnor, adam, flipped, dot},
                    name_in(kActivationNames, activation)));
}

void make_connected_layer_CA(int batch, int inputs, int outputs, ACTIVATION activation,
                             int batch_normalize, int adam) {
  check(client.send(Command::make_connected,
                    wire::MakeConnected{batch, inputs, outputs, batch_normalize, adam},
                    name_in(kActivationNames, activation)));
}

void make_maxpool_layer_CA(int batch, int height, int width, int channels, int size, int stride,
                           int padding) {
  check(client.send(Command::make_max,
                    wire::MakeMax{batch, height, width, channels, size, stride, padding}));
}

void make_avgpool_layer_CA(int batch, int height, int width, int channels) {
  check(client.send(Command::make_avg, wire::MakeAvg{batch, height, width, channels}));
}

void make_dropout_layer_CA(int batch, int inputs, float probability, int width, int height,
                           int channels, float* /*previous_output*/, float* /*previous_delta*/) {
  check(client.send(Command::make_drop,
                    wire::MakeDrop{batch, inputs, width, height, channels, probability}));
}

void make_softmax_layer_CA(int batch, int inputs, int groups, float temperature, int width,
                           int height, int channels, int spatial, int no_loss) {
  check(client.send(Command::make_softmax,
                    wire::MakeSoftmax{batch, inputs, groups, width, height, channels, spatial,
                                      no_loss, temperature}));
}

void make_cost_layer_CA(int batch, int inputs, COST_TYPE type, float scale, float ratio,
                        float no_object_scale, float threshold) {
  check(client.send(Command::make_cost,
                    wire::MakeCost{batch, inputs, scale, ratio, no_object_scale, threshold},
                    name_in(kCostNames, type)));
}

void update_net_agrv_CA_allocateSM(int workspace_size, float* workspace) {
  update_net_agrv_CA(0, workspace_size, workspace);
}

void update_net_agrv_CA(int condition, int /*workspace_size*/, float* /*workspace*/) {
  if (condition == 0) {
    check(client.send(Command::workspace_network, wire::WorkspaceNetwork{condition}));
  }
}

void tee_configure(uint64_t seed, int first_layer, int ends_network, int training) {
  using wire::Configure;
  const std::uint32_t flags = (training != 0 ? Configure::kTraining : 0) |
                              (first_layer != 0 ? Configure::kInputDelta : 0) |
                              (ends_network != 0 ? Configure::kEndsNetwork : 0);
  check(client.send(Command::configure,
                    Configure{.version = wire::kProtocolVersion,
                              .flags = flags,
                              .first_layer = static_cast<std::uint32_t>(first_layer),
                              .seed = seed}));
}

void tee_layer_rate(float multiplier) {
  check(client.send(Command::layer_rate, wire::LayerRate{multiplier}));
}

void tee_reset() {
  check(client.reset());
}

uint32_t tee_invoke(void* message) {
  return static_cast<std::uint32_t>(invoke(*static_cast<Message*>(message)));
}

const char* tee_status_text(uint32_t status) {
  return describe(static_cast<Status>(status));
}

void tee_on_error(void (*handler)(const char* function, uint32_t status)) {
  error_handler = handler;
}

}  // extern "C"

}  // namespace edgevp::tee_client
