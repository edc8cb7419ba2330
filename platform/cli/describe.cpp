#include "platform/report/describe.h"

#include <nlohmann/json.hpp>

#include "models/common/error.h"
#include "platform/cli/shared_options.h"
#include "platform/host/console.h"
#include "platform/host/files.h"
#include "platform/soc/device_tree.h"

namespace edgevp::cli {
namespace {

class DescribeCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    const Option network =
        arguments.path("NET", network_.cfg, "A network to describe in place of the platform");
    arguments.path("--dtb FILE", device_tree_, "Write the board's device tree there")
        .excludes(network);
    add_network_options(arguments, network_);
    add_recipe_options(arguments, network_.recipe);
    arguments.flag("--json", as_json_, "Describe the network as JSON");
    add_platform_options(arguments, platform_);
  }

  int run() override {
    const soc::Platform platform(platform_);
    if (as_json_ && network_.cfg.empty()) {
      throw InputError("--json describes a network; name one");
    }
    if (!device_tree_.empty()) {
      host::write_file(device_tree_, soc::DeviceTree(platform, soc::DeviceTree::Options{}).blob());
      return 0;
    }
    if (as_json_) {
      host::print(report::describe_network_as_json(jobs::read_network(network_))
                      .dump(2, ' ', false, Json::error_handler_t::replace) +
                  '\n');
      return 0;
    }
    host::print(network_.cfg.empty() ? report::describe_platform(platform)
                                     : report::describe_network(jobs::read_network(network_),
                                                                platform.parameters()));
    return 0;
  }

 private:
  jobs::NetworkChoice network_;
  soc::PlatformChoice platform_;
  bool as_json_ = false;
  std::filesystem::path device_tree_;
};

const bool kDescribeCommand = register_command<DescribeCommand>(
    "describe", "List the parameters and the memory map, or a network's layers");

}  // namespace
}  // namespace edgevp::cli
