#pragma once

#include <vector>

#include "platform/formats/onnx/draft.h"
#include "platform/formats/onnx/model.h"
#include "platform/formats/onnx/survey.h"

/// What the user is told about a model.
namespace edgevp::formats::importer {

std::vector<OnnxLayer> name_layers(const std::vector<Draft>& drafts);

/// What was left out or left untrained, and what a plain export for inference has lost.
Notices export_notices(const File& file, const Survey& survey, const std::vector<Draft>& drafts,
                       const plan::Network& network);

}  // namespace edgevp::formats::importer
