#pragma once

#include "platform/formats/darknet/cfg.h"
#include "platform/formats/darknet/cfg_section.h"

namespace edgevp::formats {

/// Refuses a section that is no layer of ours.
void check_layer_heading(const CfgSection& section);

/// Adds the section's layer to a network whose other layers are resolved.
void add_layer(CfgSection& section, Cfg& cfg);

}  // namespace edgevp::formats
