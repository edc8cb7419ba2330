/// Builds users' C and C++ programs for the board, against the SDK.
#pragma once

#include <string>
#include <vector>

namespace edgevp::jobs {

/// Takes the arguments of gcc, and returns its exit status. Its messages go to our own streams.
/// Throws InputError if a source, the SDK or the cross compiler is missing.
int compile_firmware(const std::vector<std::string>& arguments);

}  // namespace edgevp::jobs
