#include "sw/nn/layer_run.h"

namespace edgevp::nn {

void LayerRun::append(Layer& layer) {
  layer.link().previous = last_;
  (last_ != nullptr ? last_->link().next : first_) = &layer;
  last_ = &layer;
}

Tensor LayerRun::forward(const Tensor& input, const Pass& pass) {
  Tensor tensor = input;
  for (Layer* layer = first_; layer != nullptr; layer = layer->link().next) {
    mark(Phase::forward, *layer);
    tensor = layer->link().output = layer->forward(tensor, pass);
  }
  return tensor;
}

Tensor LayerRun::backward(const Tensor& input, const Tensor& delta, const Pass& pass) {
  Tensor tensor = delta;
  for (Layer* layer = last_; layer != nullptr; layer = layer->link().previous) {
    if (!layer->use().backward) {
      return {};
    }
    if (tensor || layer->spec().has_loss()) {
      mark(Phase::backward, *layer);
      Layer* previous = layer->link().previous;
      tensor = layer->backward(previous != nullptr ? previous->link().output : input, tensor, pass);
    }
  }
  return tensor;
}

void LayerRun::update(const Update& update) {
  for (Layer* layer = first_; layer != nullptr; layer = layer->link().next) {
    if (layer->spec().is_updated()) {
      mark(Phase::update, *layer);
      layer->update(update);
    }
  }
}

float LayerRun::take_cost(float total) {
  for (Layer* layer = first_; layer != nullptr; layer = layer->link().next) {
    total = layer->take_cost(total);
  }
  return total;
}

void LayerRun::mark(Phase phase, const Layer& layer) {
  marker_.mark(phase, static_cast<int>(layer.index()), false);
}

}  // namespace edgevp::nn
