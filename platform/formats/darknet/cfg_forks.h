#pragma once

#include <string>
#include <vector>

#include "platform/formats/darknet/cfg_section.h"
#include "sw/plan/network.h"

/// What Darknet and its forks, AlexeyAB's and hank-ai's, can say that we do not implement, and
/// where they read one file in different ways.
namespace edgevp::formats {

/// Refuses a section that is a layer of Darknet's but not of ours.
void refuse_lacking_layer(const CfgSection& section);

/// Refuses a layer whose activation works across channels.
void refuse_lacking_activation(CfgSection& section);

/// Ends the reading of [net] or of a layer. A key that is left is refused if it would change the
/// network or its training; any other of Darknet's is added to `ignored`.
void finish_net(CfgSection& net, std::vector<std::string>& ignored, Notices& notices);
void finish_layer(CfgSection& section, plan::LayerKind kind, std::vector<std::string>& ignored,
                  Notices& notices);

/// Adds one notice for each way in which a fork, or the file's author, would expect other numbers.
/// `sections` are those of the network's layers.
void note_differences(const plan::Network& network, std::span<CfgSection> sections,
                      Notices& notices);

}  // namespace edgevp::formats
