#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace edgevp::jobs {

/// While this lives, a program that ends suddenly still leaves a status and a result file: if a
/// model crashes or calls `abort` or `exit`, or at a second Ctrl-C. Nothing can be computed by
/// then, so the file has only the keys of a `results::Header`. Only one may live at a time.
class SuddenEnd {
 public:
  SuddenEnd(const std::filesystem::path& result_file, const std::vector<std::string>& command);
  ~SuddenEnd();

  /// Ends the program after this much wall time, for a model that never lets the kernel go on.
  /// Zero calls that off.
  static void give_up_after(double seconds);

  SuddenEnd(const SuddenEnd&) = delete;
  SuddenEnd& operator=(const SuddenEnd&) = delete;
};

}  // namespace edgevp::jobs
