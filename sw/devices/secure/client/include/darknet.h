/* The three types of Darknet's that the secure client functions take. A program that brings
 * Darknet's own header uses that instead: the values and layouts are the same. */
#pragma once

#include <stdint.h>

typedef enum {
  LOGISTIC,
  RELU,
  RELIE,
  LINEAR,
  RAMP,
  TANH,
  PLSE,
  LEAKY,
  ELU,
  LOGGY,
  STAIR,
  HARDTAN,
  LHTAN,
  SELU
} ACTIVATION;

typedef enum { SSE, MASKED, L1, SEG, SMOOTH, WGAN } COST_TYPE;

typedef struct {
  int batch; /* samples since the last update */
  float learning_rate, momentum, decay;
  int adam;
  float B1, B2, eps;
  int t; /* updates so far, this one included */
} update_args;
