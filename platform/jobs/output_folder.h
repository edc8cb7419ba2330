#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace edgevp::jobs {

inline constexpr std::string_view kRunsFolder = "edgevp-runs";

inline constexpr std::string_view kResultFile = "result.json";
inline constexpr std::string_view kWeightsFile = "final.weights";
inline constexpr std::string_view kModelFile = "final.onnx";
inline constexpr std::string_view kSealedFile = "final.sealed";
inline constexpr std::string_view kCheckpointFile = "checkpoint";
inline constexpr std::string_view kPredictionsFile = "predictions.csv";
inline constexpr std::string_view kOutputsFile = "outputs.npy";
inline constexpr std::string_view kPointsFile = "points.csv";
inline constexpr std::string_view kMatrixProfileFile = "profile.csv";

/// Whether a run has left trained weights there, in any form.
bool holds_weights(const std::filesystem::path& folder);

/// Throws InputError if `target` is a result of a run, for a command that is about to write
/// something else there.
void refuse_to_replace_result(const std::filesystem::path& target);

/// The folder of one run, locked against other runs for as long as this lives. An earlier run's
/// files stay until `claim`, so input that is refused destroys nothing.
class OutputFolder {
 public:
  /// An empty `path` asks for a new folder under edgevp-runs/, named after `command`. Throws
  /// InputError if the folder is in use, or holds a run that may not be overwritten.
  OutputFolder(std::filesystem::path path, std::string_view command, bool overwrite);
  ~OutputFolder();
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  /// Creates the folder, or clears the earlier run's files out of it. Other files stay.
  const std::filesystem::path& claim();
  /// Has `claim` leave a file that this run reads. Throws InputError if the run would write its own
  /// table over it.
  void spare(const std::filesystem::path& input);

  /// Whether some process holds the folder.
  static bool is_in_use(const std::filesystem::path& path);

  /// Whether a result can be written without inventing a folder or replacing an earlier run.
  bool is_ours() const { return !path_.empty() && !holds_earlier_run_; }
  const std::filesystem::path& path() const { return path_; }

 private:
  void lock();

  std::filesystem::path path_;
  std::vector<std::filesystem::path> inputs_;
  std::string command_;
  bool holds_earlier_run_ = false;
  int lock_ = -1;
};

}  // namespace edgevp::jobs
