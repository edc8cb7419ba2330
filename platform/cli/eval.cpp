#include "platform/jobs/eval/eval.h"

#include "models/common/error.h"
#include "platform/cli/shared_options.h"

namespace edgevp::cli {
namespace {

class EvalCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.path("NET.cfg", request_.network.cfg, "The network, in Darknet's format").required();
    const Option weights =
        arguments.path("--weights FILE", request_.weights, "Its weights, plain or sealed");
    arguments.flag("--untrained", untrained_, "Use random weights, to learn only the time")
        .excludes(weights);
    add_network_options(arguments, request_.network);
    add_data_options(arguments, request_.data);
    add_simulation_options(arguments, request_.simulation);
    add_debug_options(arguments, request_.simulation);
  }

  int run() override {
    if (request_.weights.empty() && !untrained_) {
      throw InputError("--weights is required");
    }
    return conclude(jobs::eval(request_), request_.simulation);
  }

 private:
  jobs::NetworkRequest request_;
  bool untrained_ = false;
};

const bool kEvalCommand =
    register_command<EvalCommand>("eval", "Test a trained network and write its predictions");

}  // namespace
}  // namespace edgevp::cli
