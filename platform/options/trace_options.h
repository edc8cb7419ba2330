#pragma once

#include <functional>
#include <string>

#include "platform/options/arguments.h"
#include "platform/trace/filter.h"

namespace edgevp::cli {

/// An option for each condition of a filter, such as PREFIXstep. `filter` is called for each use,
/// and `shown`, if there is one, to print them.
void add_filter_options(Arguments& arguments, const std::string& prefix, const std::string& heading,
                        const std::function<trace::Filter&()>& filter,
                        const std::function<trace::Filter()>& shown = {});

}  // namespace edgevp::cli
