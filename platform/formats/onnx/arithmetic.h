#pragma once

#include "sw/plan/network.h"

/// The firmware's functions on the host, for constants only.
namespace edgevp::formats::importer {

struct Function {
  plan::Activation activation = plan::Activation::linear;
  float alpha = 0;
  float beta = 0;

  /// Only the activations that ONNX has.
  double operator()(double x) const;
};

double operate(plan::Operation operation, double first, double second);

}  // namespace edgevp::formats::importer
