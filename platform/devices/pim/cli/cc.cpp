#include "platform/cli/cc.h"

#include "platform/devices/pim/jobs/compile_dpu.h"

namespace edgevp::cli {
namespace {

const bool kDpuCompiler = register_compiler(
    {"--dpu", "it is a kernel for the PIM banks instead, in C, and the flags are clang's",
     jobs::compile_dpu});

}  // namespace
}  // namespace edgevp::cli
