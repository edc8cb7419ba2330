/* The client functions of DarkneTZ, with their names and arguments, and our additions to them. A
 * program written against DarkneTZ's own header links with these too. See docs/secure-protocol.md.
 *
 * They return nothing, so a refused command ends the program with status 1 and the reason, unless
 * tee_on_error has installed a handler. `layer` counts from the first secure layer. */
#pragma once

#include <darknet.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Building the run: the network, then each of its layers in order. */
void make_network_CA(int layers, float learning_rate, float momentum, float decay, int time_steps,
                     int no_truth, int batch, int subdivisions, int random, int adam, float b1,
                     float b2, float eps, int height, int width, int channels, int inputs,
                     int max_crop, int min_crop, float max_ratio, float min_ratio, int center,
                     float clip, float angle, float aspect, float saturation, float exposure,
                     float hue, int burn_in, float power, int max_batches);
void make_convolutional_layer_CA(int batch, int height, int width, int channels, int filters,
                                 int groups, int size, int stride, int padding,
                                 ACTIVATION activation, int batch_normalize, int binary, int xnor,
                                 int adam, int flipped, float dot);
void make_connected_layer_CA(int batch, int inputs, int outputs, ACTIVATION activation,
                             int batch_normalize, int adam);
void make_maxpool_layer_CA(int batch, int height, int width, int channels, int size, int stride,
                           int padding);
void make_avgpool_layer_CA(int batch, int height, int width, int channels);
void make_dropout_layer_CA(int batch, int inputs, float probability, int width, int height,
                           int channels, float* previous_output, float* previous_delta);
void make_softmax_layer_CA(int batch, int inputs, int groups, float temperature, int width,
                           int height, int channels, int spatial, int no_loss);
void make_cost_layer_CA(int batch, int inputs, COST_TYPE type, float scale, float ratio,
                        float no_object_scale, float threshold);

/* Accepted, but the secure side never uses normal memory as its workspace. */
void update_net_agrv_CA_allocateSM(int workspace_size, float* workspace);
void update_net_agrv_CA(int condition, int workspace_size, float* workspace);

/* A step. Every tensor has `size` values for each of `batch` samples. */
void net_truth_CA(float* truth, int size, int batch);
void forward_network_CA(float* input, int size, int batch, int train);
void forward_network_back_CA(float* output, int size, int batch);
void backward_network_back_CA_addidion(float* output, float* delta, int size, int batch);
void backward_network_back_CA(float* output, int size, int batch, float* delta);
void backward_network_CA(float* input, int size, int batch, int train);
void backward_network_CA_addidion(float* input, float* delta, int size, int batch);
void update_network_CA(update_args arguments);
void calc_network_loss_CA(int passes, int batch);

/* Points net_output_back at a one-hot vector for each sample. */
void net_output_return_CA(int size, int batch);

/* The last tensors that came back. Each lasts until the next call that sets it. */
extern float* net_input_back;
extern float* net_delta_back;
extern float* net_output_back;

/* `values` has no room for nonces and tags, so save_weights_CA keeps those. Within one run of the
 * program, transfer_weights_CA knows such an array again; all others it takes as plain. */
void save_weights_CA(float* values, int count, int layer, char array);
void transfer_weights_CA(float* values, int count, int layer, char array, int transposed);

/* Arrays that outlive the program: `sealed_array` has tee_sealed_bytes(count) bytes. */
size_t tee_sealed_bytes(int count);
void tee_save_sealed(void* sealed_array, int count, int layer, char array);
void tee_load_sealed(const void* sealed_array, int count, int layer, char array);

/* Between make_network_CA and the first layer: where the run lies, and its seed. */
void tee_configure(uint64_t seed, int first_layer, int ends_network, int training);
/* Multiplies the learning rate of the next layer that is made. */
void tee_layer_rate(float multiplier);
/* Erases the run. */
void tee_reset(void);

/* Sends a tci_message_t as it is, and returns its status; 0 means done. */
uint32_t tee_invoke(void* message);
const char* tee_status_text(uint32_t status);
/* NULL restores the default. */
void tee_on_error(void (*handler)(const char* function, uint32_t status));

#ifdef __cplusplus
}
#endif
