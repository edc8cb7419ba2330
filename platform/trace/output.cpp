#include "platform/trace/output.h"

#include <unistd.h>

#include <cerrno>
#include <utility>

#include "models/common/error.h"
#include "platform/host/files.h"

namespace edgevp::trace {

Output::Output(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code absent;
  const auto status = std::filesystem::symlink_status(path_, absent);
  if (path_ == "-") {
    file_ = fdopen(dup(STDOUT_FILENO), "w");
  } else if (exists(status) && !is_regular_file(status)) {
    file_ = std::fopen(path_.c_str(), "we");
  } else {
    draft_ = fmt::format("{}.{}.partial", path_.string(), getpid());
    file_ = std::fopen(draft_.c_str(), "we");
  }
  check(file_ != nullptr);
}

Output::~Output() {
  if (file_ != nullptr) {
    std::fclose(file_);
  }
  if (!draft_.empty()) {
    std::remove(draft_.c_str());
  }
}

void Output::write(std::string_view text) {
  check(std::fwrite(text.data(), 1, text.size(), file_) == text.size());
}

void Output::close() {
  check(std::fclose(std::exchange(file_, nullptr)) == 0);
  check(draft_.empty() || std::rename(draft_.c_str(), path_.c_str()) == 0);
  draft_.clear();
}

void Output::check(bool succeeded) const {
  if (!succeeded) {
    host::fail_to("write " + path_.string(), errno);
  }
}

}  // namespace edgevp::trace
