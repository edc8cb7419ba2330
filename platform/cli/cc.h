#pragma once

#include <string>
#include <vector>

namespace edgevp::cli {

/// Has `edgevp cc FLAG` build programs for a device's own processors.
struct Compiler {
  std::string flag;
  std::string help;
  /// Takes the other arguments, and returns the compiler's exit status.
  int (*compile)(const std::vector<std::string>& arguments);
};

/// For use at namespace scope.
bool register_compiler(Compiler compiler);

}  // namespace edgevp::cli
