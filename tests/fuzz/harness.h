#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "platform/formats/darknet/cfg.h"
#include "platform/formats/dataset.h"

namespace edgevp::fuzz {

/// Each fuzzer defines this. It may throw InputError; anything else that goes wrong is a finding.
void read_input(std::string_view input);

/// Writes a file in the fuzzer's own temporary folder, and returns its path.
std::filesystem::path write_file(const std::filesystem::path& name, std::string_view content);

/// Cuts an input into `count` files at the first lines that read `----`.
std::vector<std::string_view> split_files(std::string_view input, size_t count);

formats::Cfg make_cfg(std::string_view text);

/// Loads data, and checks that what is accepted has the sizes and values that the firmware needs.
void load_and_check(const formats::DataRequest& request, const plan::Network& network,
                    const formats::Prior& prior = {});

/// Aborts, which libFuzzer reports, unless the condition holds.
void require(bool condition);

}  // namespace edgevp::fuzz
