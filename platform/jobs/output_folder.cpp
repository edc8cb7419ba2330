#include "platform/jobs/output_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <map>
#include <optional>

#include "models/common/error.h"
#include "models/common/status.h"
#include "platform/formats/meaning.h"
#include "platform/host/files.h"
#include "platform/jobs/debugging.h"
#include "platform/results/result.h"

namespace edgevp::jobs {
namespace {

namespace fs = std::filesystem;

/// All that a run may leave behind.
constexpr auto kRunFiles = std::to_array<std::string_view>(
    {kResultFile, kWeightsFile, kModelFile, kOutputsFile, kSealedFile, kCheckpointFile,
     kPredictionsFile, kPointsFile, kMatrixProfileFile, kFoldedProfileFile, kCallgrindProfileFile,
     "report.html", "trace.db"});

/// A refusal is no run: the corrected command may use the same folder.
bool is_refusal(const fs::path& file) {
  try {
    return file.filename() == kResultFile && results::read(file).status == name(Status::refused);
  } catch (const std::exception&) {
    return false;
  }
}

bool holds_run(const fs::path& folder) {
  return std::ranges::any_of(kRunFiles, [&](std::string_view file) {
    return fs::exists(folder / file) && !is_refusal(folder / file);
  });
}

fs::path make_new_folder(std::string_view command) {
  host::make_folder(kRunsFolder);
  for (int number = 1;; ++number) {
    fs::path folder = fs::path(kRunsFolder) / fmt::format("{}-{:03}", command, number);
    std::error_code error;
    if (fs::create_directory(folder, error)) {
      return folder;
    }
    if (error && error != std::errc::file_exists) {
      host::fail_to("create the folder " + folder.string(), error.value());
    }
  }
}

/// Gives nothing if another holds the lock. Some network file systems cannot lock a folder at all,
/// which does not stop us.
std::optional<int> try_to_lock(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor);
    return std::nullopt;
  }
  return descriptor;
}

/// What host::write_file leaves of one of our files when it is killed.
bool is_draft(const std::string& file) {
  return file.ends_with(".partial") &&
         std::ranges::any_of(kRunFiles, [&](auto ours) { return file.starts_with(ours); });
}

}  // namespace

bool holds_weights(const fs::path& folder) {
  return exists(folder / kWeightsFile) || exists(folder / kModelFile) ||
         exists(folder / kSealedFile);
}

void refuse_to_replace_result(const fs::path& target) {
  std::error_code absent;
  const fs::path file = fs::canonical(target, absent);
  const bool is_in_run =
      exists(file.parent_path() / kResultFile) || exists(file.parent_path() / kCheckpointFile);
  // A page can be made again, and weights are precious wherever they lie.
  const bool is_result = file.extension() == ".weights" || file.extension() == ".sealed" ||
                         (is_in_run && file.filename() != "report.html" &&
                          std::ranges::count(kRunFiles, file.filename().string()) > 0);
  if (!absent && is_result) {
    throw InputError("{} is the result of a run; write to another file", target.string());
  }
}

OutputFolder::OutputFolder(fs::path path, std::string_view command, bool overwrite)
    : path_(std::move(path)), command_(command) {
  if (path_.empty()) {
    return;
  }
  host::make_folder(path_);
  lock();
  holds_earlier_run_ = holds_run(path_);
  if (holds_earlier_run_ && !overwrite) {
    close(lock_);
    throw InputError("{} holds another run; choose another --out, or overwrite it with --force",
                     path_.string());
  }
}

OutputFolder::~OutputFolder() {
  if (lock_ >= 0) {
    close(lock_);
  }
}

void OutputFolder::spare(const fs::path& input) {
  const std::map<std::string, std::string_view> tables{
      {"eval", kPredictionsFile}, {"explore", kPointsFile}, {"match", kMatrixProfileFile}};
  std::error_code absent;
  if (const auto table = tables.find(command_);
      table != tables.end() && !path_.empty() &&
      fs::equivalent(input, path_ / table->second, absent)) {
    throw InputError("{} is an input, and the output would replace it; choose another --out",
                     input.string());
  }
  inputs_.push_back(input);
}

bool OutputFolder::is_in_use(const fs::path& path) {
  const std::optional<int> descriptor = try_to_lock(path);
  close(descriptor.value_or(-1));
  return !descriptor;
}

void OutputFolder::lock() {
  const std::optional<int> descriptor = try_to_lock(path_);
  if (!descriptor) {
    throw InputError("another edgevp is writing to {}", path_.string());
  }
  lock_ = *descriptor;
}

const fs::path& OutputFolder::claim() {
  if (path_.empty()) {
    path_ = make_new_folder(command_);
    lock();
  }
  if (access(path_.c_str(), W_OK) != 0) {
    throw InputError("cannot write to the folder {}", path_.string());
  }
  for (const std::string_view file : kRunFiles) {
    std::error_code absent;
    const auto is_this_file = [&](const fs::path& input) {
      return fs::equivalent(input, path_ / file, absent);
    };
    if (std::ranges::none_of(inputs_, is_this_file)) {
      fs::remove(path_ / file, absent);
      fs::remove(formats::meaning_file(path_ / file), absent);
    }
  }
  for (const auto& entry : fs::directory_iterator(path_)) {
    if (is_draft(entry.path().filename())) {
      fs::remove(entry.path());
    }
  }
  holds_earlier_run_ = false;
  return path_;
}

}  // namespace edgevp::jobs
