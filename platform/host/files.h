/// Whole-file reading and writing. Failures throw InputError with the path and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace edgevp::host {

/// Refuses a file of more than `max_bytes`.
std::string read_file(const std::filesystem::path& path,
                      std::uint64_t max_bytes = std::uint64_t{1} << 34);

/// Replaces `path` in one step: whenever the program is killed, it holds the old contents or the
/// new.
void write_file(const std::filesystem::path& path, std::string_view contents);
void write_file(const std::filesystem::path& path, std::span<const std::byte> contents);

/// Creates a folder and those above it.
void make_folder(const std::filesystem::path& path);

/// Remembers that some output was lost. The program may go on, but it cannot end in success.
void note_failed_write(std::string message);
/// The first such message.
const std::optional<std::string>& failed_write();

/// Throws InputError, "cannot `action`" with the cause of `error`, an `errno`. Unless the path was
/// at fault, it is a failed write too.
[[noreturn]] void fail_to(std::string_view action, int error);

}  // namespace edgevp::host
