/// Which output stands for which class, and whether the outputs can be classes at all.
#pragma once

#include <span>
#include <vector>

#include "platform/formats/data_sources.h"

namespace edgevp::formats {

bool ends_in_softmax(const plan::Network& network);

/// False for a single output, and for more than twice as many as `classes` without a softmax.
bool can_be_classes(const plan::Network& network, size_t classes);

/// Whether the network cannot give the classes, but can give its own input.
bool is_autoencoder(const plan::Network& network, size_t classes);

/// Whether the weights' last layer is kept, and with it what its outputs mean.
bool keeps_outputs(const DataLoad& load);

/// Starts the data's classes from those of the weights. Returns false if they have none to keep.
bool adopt_classes(DataLoad& load);

struct Numbering {
  bool may_add = true;  ///< Else a new class gets a label that no output has.
  bool ignores_case = false;
};

/// The label of each class in `found`. A class that has an output keeps it, and a number from 0 is
/// its own label. Others take the free outputs in order, then those of classes that are not found.
std::vector<uint32_t> number_classes(std::span<const Meaning::Class> found, Numbering numbering,
                                     DataLoad& load);

/// Notes which classes training sees, and warns of the others. Unless the training split
/// `is_whole`, a class that has no sample in it may have some further on.
void review_classes(DataLoad& load, bool is_whole);

/// Those of the `classes` that have a name, and no sample in the split.
std::vector<std::string> classes_without_samples(std::span<const Meaning::Class> classes,
                                                 const Split& split);

}  // namespace edgevp::formats
