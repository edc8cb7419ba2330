// What picolibc's streams lack: a flush of open files at exit, saved positions, and block transfers
// that do not go byte by byte.

#include "sw/boot/streams.h"

#include <fcntl.h>
#include <stdio-bufio.h>
#include <stdio.h>
#include <unistd.h>

namespace {

/// Below this, the stream's own buffer costs less than a request to the host.
constexpr size_t kDirectTransferBytes = 1024;

FILE* open_streams[edgevp::boot::kMaxOpenFiles];

__file_bufio* as_buffered(FILE* stream) {
  return (stream->flags & __SBUF) != 0 ? reinterpret_cast<__file_bufio*>(stream) : nullptr;
}

}  // namespace

void edgevp::boot::flush_streams() {
  fflush(stdout);
  fflush(stderr);
  for (FILE* stream : open_streams) {
    if (stream != nullptr) {
      fflush(stream);
    }
  }
}

void edgevp::boot::forget_stream(int fd) {
  open_streams[fd] = nullptr;
}

extern "C" {

int __posix_sflags(const char* mode, int* open_flags);

[[gnu::weak]] FILE* fopen(const char* path, const char* mode) {
  int flags = 0;
  const int fd = __posix_sflags(mode, &flags) == 0 ? -1 : open(path, flags, 0666);
  if (fd < 0) {
    return nullptr;
  }
  open_streams[fd] = fdopen(fd, mode);
  return open_streams[fd];
}

[[gnu::weak]] int fgetpos(FILE* stream, fpos_t* position) {
  *position = ftell(stream);
  return *position < 0 ? -1 : 0;
}

[[gnu::weak]] int fsetpos(FILE* stream, fpos_t* position) {
  return fseek(stream, *position, SEEK_SET);
}

[[gnu::weak]] size_t fread(void* data, size_t size, size_t count, FILE* stream) {
  auto* bytes = static_cast<unsigned char*>(data);
  const size_t total = size * count;
  __file_bufio* file = as_buffered(stream);
  size_t done = 0;
  while (done < total) {
    const int next = fgetc(stream);
    if (next == EOF) {
      break;
    }
    bytes[done++] = next;
    if (file != nullptr && file->off == file->len && total - done >= kDirectTransferBytes) {
      const ssize_t got = file->read(file->fd, bytes + done, total - done);
      done += got > 0 ? got : 0;
      file->pos += got > 0 ? got : 0;
    }
  }
  return size == 0 ? 0 : done / size;
}

[[gnu::weak]] size_t fwrite(const void* data, size_t size, size_t count, FILE* stream) {
  const auto* bytes = static_cast<const unsigned char*>(data);
  const size_t total = size * count;
  __file_bufio* file = as_buffered(stream);
  size_t done = 0;
  while (done < total && fputc(bytes[done], stream) != EOF) {
    ++done;
    if (file != nullptr && total - done >= kDirectTransferBytes && fflush(stream) == 0) {
      const ssize_t put = file->write(file->fd, bytes + done, total - done);
      done += put > 0 ? put : 0;
      file->pos += put > 0 ? put : 0;
    }
  }
  return size == 0 ? 0 : done / size;
}

}  // extern "C"
