#include "platform/jobs/train/train.h"

#include "platform/cli/shared_options.h"

namespace edgevp::cli {
namespace {

class TrainCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments_ = &arguments;
    add_train_options(arguments, request_);
    add_debug_options(arguments, request_.simulation);
    arguments.footer("Example: edgevp train lenet.cfg --data fashion-mnist --place 0,2,4=fp16");
  }

  int run() override {
    request_.names_platform = arguments_->is_given("--platform");
    return conclude(jobs::train(request_), request_.simulation);
  }

 private:
  const Arguments* arguments_ = nullptr;
  jobs::TrainRequest request_;
};

const bool kTrainCommand =
    register_command<TrainCommand>("train", "Train a network inside the simulated SoC");

}  // namespace
}  // namespace edgevp::cli
