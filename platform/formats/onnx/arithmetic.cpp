#include "platform/formats/onnx/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace edgevp::formats::importer {

double Function::operator()(double x) const {
  using enum plan::Activation;
  switch (activation) {
    case relu:
      return std::max(x, 0.0);
    case leaky_by:
      return x > 0 ? x : alpha * x;
    case logistic:
      return 1 / (1 + std::exp(-x));
    case tanh:
      return std::tanh(x);
    case elu:
      return x > 0 ? x : std::expm1(x);
    case clip:
      return std::min<double>(std::max<double>(x, alpha), beta);
    case hard_sigmoid:
      return std::clamp(alpha * x + beta, 0.0, 1.0);
    case affine:
      return alpha * x + beta;
    case exp:
      return std::exp(x);
    case sqrt:
      return std::sqrt(x);
    case gelu:
      return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2;
    case gelu_tanh:
      return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
    case swish:
      return x * Function{logistic}(x);
    case hard_swish:
      return x * std::clamp(x / 6 + 0.5, 0.0, 1.0);
    case mish:
      return x * std::tanh(Function{softplus}(x));
    case softplus:
      return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
    case erf:
      return std::erf(x);
    case log:
      return std::log(x);
    case abs:
      return std::abs(x);
    case power:
      return std::pow(x, alpha);
    default:
      return x;
  }
}

double operate(plan::Operation operation, double first, double second) {
  using enum plan::Operation;
  switch (operation) {
    case add:
      return first + second;
    case subtract:
      return first - second;
    case multiply:
      return first * second;
    case divide:
      return first / second;
    case power:
      return std::pow(first, second);
    case maximum:
      return std::max(first, second);
    default:
      return std::min(first, second);
  }
}

}  // namespace edgevp::formats::importer
