#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/cpu/privileged/processor.h"
#include "platform/formats/executables/symbols.h"

namespace edgevp::debug {

/// Says how a core came to be at `site`: a line for that function and each of its callers, with the
/// source lines that the debug information of `programs` gives. Each line starts with a newline.
std::string describe_callers(cpu::Processor& core, const cpu::Processor::Snapshot& site,
                             const std::vector<std::filesystem::path>& programs,
                             const formats::SymbolTable& symbols);

/// The general registers, in lines of the same kind.
std::string describe_registers(const cpu::Processor::Snapshot& site);

}  // namespace edgevp::debug
