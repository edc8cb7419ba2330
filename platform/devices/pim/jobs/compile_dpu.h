/// Builds users' kernels for the PIM banks.
#pragma once

#include <string>
#include <vector>

namespace edgevp::jobs {

/// Takes the arguments of clang, and returns its exit status. Its messages go to our own streams.
/// Throws InputError if a source or the SDK is missing, or the output would replace a source.
int compile_dpu(const std::vector<std::string>& arguments);

}  // namespace edgevp::jobs
