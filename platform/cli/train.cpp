#include "platform/jobs/train/train.h"

#include "platform/cli/shared_options.h"

namespace edgevp::cli {
namespace {

class TrainCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments_ = &arguments;
    arguments.path("NET.cfg", request_.network.cfg, "The network, in Darknet's format").required();
    arguments.path("--weights FILE", request_.weights, "Start from these weights");
    const Option steps = arguments.count(
        "--steps N", request_.steps, "Weight updates (default: max_batches)", 1, jobs::kMaxSteps);
    arguments.count("--epochs N", request_.epochs, "Passes over the data", 1, jobs::kMaxSteps)
        .excludes(steps);
    arguments.count("--seed N", request_.seed, "For weights, dropout and order (default 1)", 0,
                    UINT64_MAX);
    arguments.flag("--no-shuffle", request_.no_shuffle, "Take samples in file order");
    arguments.flag("--no-eval", request_.no_eval, "Skip the test after training");
    add_network_options(arguments, request_.network);
    arguments.count("--checkpoint-every N", request_.checkpoint_interval,
                    "Steps between checkpoints; 0 for none but the last", 0, jobs::kMaxSteps);
    arguments.path("--resume DIR", request_.resume, "Continue the run in this folder");
    arguments.path("--export DIR", request_.export_folder, "Also write the job for QEMU");
    add_data_options(arguments, request_.data);
    add_simulation_options(arguments, request_.simulation);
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
