#include "platform/jobs/eval/eval.h"

#include "models/common/error.h"
#include "platform/cli/shared_options.h"

namespace edgevp::cli {
namespace {

class EvalCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    add_eval_options(arguments, request_, untrained_);
    add_debug_options(arguments, request_.simulation);
  }

  int run() override {
    if (request_.weights_file().empty() && !untrained_) {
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
