// POSIX file descriptors and the standard streams, on semihosting.

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

extern "C" {
#include <stdio-bufio.h>
}

#include "sw/boot/semihosting.h"
#include "sw/boot/streams.h"

namespace {

using edgevp::boot::kMaxOpenFiles;
using edgevp::boot::semihosting::call;
using edgevp::boot::semihosting::Operation;

constexpr int kStandardStreams = 3;
constexpr int kStreamBufferBytes = 1024;

// Semihosting numbers the modes of fopen.
enum OpenMode { mode_read = 0, mode_write = 4, mode_append = 8, mode_binary = 1, mode_update = 2 };

struct File {
  bool is_open;
  bool appends;
  std::int64_t handle;
  off_t position;  // semihosting can set it but not tell it
};

File files[kMaxOpenFiles];
bool console_is_open;

int fail(int error) {
  errno = error;
  return -1;
}

int fail_as_host() {
  return fail(static_cast<int>(call(Operation::last_error)));
}

std::int64_t open_on_host(const char* path, int mode) {
  return call(Operation::open, path, mode, strlen(path));
}

void open_console() {
  if (!console_is_open) {
    console_is_open = true;
    files[STDIN_FILENO] = {.is_open = true, .handle = open_on_host(":tt", mode_read)};
    files[STDOUT_FILENO] = {.is_open = true, .handle = open_on_host(":tt", mode_write)};
    files[STDERR_FILENO] = {.is_open = true, .handle = open_on_host(":tt", mode_append)};
  }
}

File* find_file(int fd) {
  open_console();
  return fd >= 0 && fd < kMaxOpenFiles && files[fd].is_open ? &files[fd] : nullptr;
}

std::int64_t open_with_flags(const char* path, int flags) {
  const int access = flags & O_ACCMODE;
  const int update = access == O_RDWR ? mode_update : 0;
  if (access == O_RDONLY) {
    return open_on_host(path, mode_read | mode_binary);
  }
  if ((flags & O_TRUNC) != 0) {
    return open_on_host(path, mode_write | mode_binary | update);
  }
  if ((flags & O_APPEND) != 0) {
    return open_on_host(path, mode_append | mode_binary | update);
  }
  const std::int64_t handle = open_on_host(path, mode_read | mode_binary | mode_update);
  const bool create = handle < 0 && (flags & O_CREAT) != 0;
  return create ? open_on_host(path, mode_write | mode_binary | mode_update) : handle;
}

char stream_buffers[kStandardStreams][kStreamBufferBytes];

constexpr __file_bufio standard_stream(int fd, int direction, int buffering) {
  return FDEV_SETUP_BUFIO(fd, stream_buffers[fd], kStreamBufferBytes, read, write, lseek, close,
                          static_cast<uint8_t>(direction), static_cast<uint8_t>(buffering));
}

constinit __file_bufio streams[kStandardStreams] = {standard_stream(STDIN_FILENO, __SRD, 0),
                                                    standard_stream(STDOUT_FILENO, __SWR, __BLBF),
                                                    standard_stream(STDERR_FILENO, __SWR, __BLBF)};

}  // namespace

[[gnu::weak]] extern FILE* const stdin = &streams[STDIN_FILENO].xfile.cfile.file;
[[gnu::weak]] extern FILE* const stdout = &streams[STDOUT_FILENO].xfile.cfile.file;
[[gnu::weak]] extern FILE* const stderr = &streams[STDERR_FILENO].xfile.cfile.file;

extern "C" {

[[gnu::weak]] int open(const char* path, int flags, ...) {
  open_console();
  int fd = 0;
  while (fd < kMaxOpenFiles && files[fd].is_open) {
    ++fd;
  }
  if (fd == kMaxOpenFiles) {
    return fail(EMFILE);
  }
  if ((flags & O_EXCL) != 0 && access(path, F_OK) == 0) {
    return fail(EEXIST);
  }
  const std::int64_t handle = open_with_flags(path, flags);
  if (handle < 0) {
    return fail_as_host();
  }
  files[fd] = {.is_open = true, .appends = (flags & O_APPEND) != 0, .handle = handle};
  return fd;
}

[[gnu::weak]] int close(int fd) {
  File* file = find_file(fd);
  if (file == nullptr) {
    return fail(EBADF);
  }
  file->is_open = false;
  edgevp::boot::forget_stream(fd);
  return call(Operation::close, file->handle) == 0 ? 0 : fail_as_host();
}

[[gnu::weak]] ssize_t read(int fd, void* data, size_t bytes) {
  File* file = find_file(fd);
  if (file == nullptr) {
    return fail(EBADF);
  }
  if (fd == STDIN_FILENO) {
    fflush(stdout);  // a prompt must show before the program waits
  }
  const std::int64_t left = call(Operation::read, file->handle, data, bytes);
  if (left < 0) {
    return fail_as_host();
  }
  const ssize_t done = static_cast<ssize_t>(bytes) - left;
  file->position += done;
  return done;
}

[[gnu::weak]] ssize_t write(int fd, const void* data, size_t bytes) {
  File* file = find_file(fd);
  if (file == nullptr) {
    return fail(EBADF);
  }
  const std::int64_t left = call(Operation::write, file->handle, data, bytes);
  const ssize_t done = static_cast<ssize_t>(bytes) - left;
  if (left < 0 || (done == 0 && bytes > 0)) {
    return fail_as_host();
  }
  file->position = file->appends ? call(Operation::length, file->handle) : file->position + done;
  return done;
}

[[gnu::weak]] off_t lseek(int fd, off_t offset, int whence) {
  File* file = find_file(fd);
  if (file == nullptr) {
    return fail(EBADF);
  }
  if (whence == SEEK_CUR) {
    offset += file->position;
  } else if (whence == SEEK_END) {
    offset += call(Operation::length, file->handle);
  }
  if (offset < 0) {
    return fail(EINVAL);
  }
  if (call(Operation::seek, file->handle, offset) < 0) {
    return fail_as_host();
  }
  file->position = offset;
  return offset;
}

[[gnu::weak]] int isatty(int fd) {
  const File* file = find_file(fd);
  return file != nullptr && call(Operation::is_terminal, file->handle) == 1 ? 1 : 0;
}

[[gnu::weak]] int fstat(int fd, struct stat* status) {
  const File* file = find_file(fd);
  if (file == nullptr) {
    return fail(EBADF);
  }
  *status = {};
  status->st_mode = (fd < kStandardStreams ? S_IFCHR : S_IFREG) | S_IRUSR | S_IWUSR;
  status->st_size = fd < kStandardStreams ? 0 : call(Operation::length, file->handle);
  return 0;
}

[[gnu::weak]] int stat(const char* path, struct stat* status) {
  const int fd = open(path, O_RDONLY);
  if (fd < 0) {
    return -1;
  }
  fstat(fd, status);
  return close(fd);
}

[[gnu::weak]] int access(const char* path, int /*mode*/) {
  struct stat status;
  return stat(path, &status);
}

[[gnu::weak]] int unlink(const char* path) {
  return call(Operation::remove, path, strlen(path)) == 0 ? 0 : fail_as_host();
}

[[gnu::weak]] int rename(const char* from, const char* to) {
  return call(Operation::rename, from, strlen(from), to, strlen(to)) == 0 ? 0 : fail_as_host();
}

}  // extern "C"
