#include "platform/jobs/train/train.h"

#include <algorithm>
#include <cmath>

#include "models/common/error.h"
#include "platform/host/console.h"
#include "platform/jobs/network/network_job.h"
#include "platform/jobs/network/placement.h"
#include "platform/jobs/train/checkpoint.h"
#include "platform/jobs/train/qemu_export.h"
#include "platform/jobs/train/resume.h"
#include "sw/plan/parameters.h"

namespace edgevp::jobs {
namespace {

using abi::monitor::Stage;

/// Follows the firmware through its training: draws the bar, and keeps the losses and checkpoints.
class TrainingWatcher : public ProbeListener {
 public:
  TrainingWatcher(Simulation& simulation, NetworkJob& job, Checkpoint& checkpoint)
      : simulation_(simulation),
        job_(job),
        checkpoint_(checkpoint),
        first_step_(checkpoint.loss.size()) {}

  void mark(const MarkRecord& record) override {
    if (record.stage == Stage::evaluate || record.stage == Stage::finish) {
      bar_.reset();
    } else if (!bar_ && record.stage == Stage::train) {
      bar_.emplace("training", checkpoint_.recipe.steps - first_step_);
    }
  }

  void figure(const FigureRecord& record) override {
    if (record.name == abi::job::kLossFigure) {
      checkpoint_.loss.push_back(record.value);
      // A single batch's loss jumps about too much to read.
      recent_loss_ = recent_loss_ == 0 ? record.value : 0.95 * recent_loss_ + 0.05 * record.value;
      if (bar_) {
        bar_->update(checkpoint_.loss.size() - first_step_,
                     fmt::format("loss {:.3f}", recent_loss_));
      }
    } else if (record.name == abi::job::kCheckpointFigure) {
      save(job_.state());
    }
  }

  /// A checkpoint that cannot be written is no reason to lose the run.
  void save(TrainingState state) {
    checkpoint_.state = std::move(state);
    if (simulation_.options().result_only) {
      return;
    }
    try {
      write_checkpoint(simulation_.out() / kCheckpointFile, checkpoint_);
    } catch (const InputError& error) {
      host::warning(error.what());
    }
  }

 private:
  Simulation& simulation_;
  NetworkJob& job_;
  Checkpoint& checkpoint_;
  std::uint64_t first_step_;
  double recent_loss_ = 0;
  std::optional<host::ProgressBar> bar_;
};

/// About as much arithmetic between two checkpoints as in 500 steps of LeNet.
std::uint64_t default_checkpoint_interval(const plan::Network& network) {
  constexpr std::uint64_t kWorkBetween = 6'500'000'000;
  const std::uint64_t work = plan::multiply_accumulates(network) * network.samples_per_step();
  return std::clamp<std::uint64_t>(kWorkBetween / (work + 1), 20, 5000);
}

formats::DataRequest wanted_data(const TrainRequest& request, const plan::Network& network) {
  formats::DataRequest data = request.data;
  if (request.no_eval) {
    data.max_test = 0;
  }
  if (request.no_shuffle && request.steps) {
    data.max_train = std::min<std::uint64_t>(
        data.max_train, std::max<std::uint64_t>(*request.steps, 1) * network.samples_per_step());
  }
  return data;
}

std::uint64_t count_steps(const TrainRequest& request, const PlacedNetwork& placed,
                          std::uint64_t samples) {
  const plan::Schedule& schedule = placed.network.schedule;
  const std::uint64_t per_step = placed.network.samples_per_step();
  const std::optional<std::uint64_t> epochs =
      placed.model && !request.steps ? request.epochs.value_or(1) : request.epochs;
  const std::uint64_t steps = epochs ? (*epochs * samples + per_step - 1) / per_step
                                     : request.steps.value_or(schedule.max_batches);
  if (steps == 0 && !request.steps) {
    throw InputError("{} has no max_batches, so say how long to train: --steps N or --epochs N",
                     placed.file);
  }
  if (steps > kMaxSteps) {
    throw InputError("that would be {} steps, and the limit is {}", steps, kMaxSteps);
  }
  if (schedule.policy == plan::Policy::poly && steps > schedule.max_batches) {
    host::warning(fmt::format(
        "the poly schedule of {} ends at max_batches={}, so the last {} steps learn nothing",
        placed.file, schedule.max_batches, steps - schedule.max_batches));
  }
  return steps;
}

Recipe make_recipe(const TrainRequest& request, const PlacedNetwork& placed,
                   const formats::Dataset& data, const NetworkJob& job,
                   const soc::Parameters& parameters) {
  const std::uint32_t batch = placed.network.samples_per_step();
  return {.seed = request.seed.value_or(kDefaultSeed),
          .shuffle = !request.no_shuffle,
          .steps = count_steps(request, placed, data.train.count),
          .batch = batch,
          .weights = request.weights.empty() ? "" : absolute(request.weights),
          .places = spell_placement(placed.placement, placed.network),
          .platform = anchored(request.simulation.platform, parameters),
          .network_fingerprint = jobs::fingerprint(placed.network),
          .data_fingerprint = first_batch_fingerprint(data.train, batch),
          .key_fingerprint = job.key_fingerprint(),
          .whole = take_fingerprints(placed.network, data),
          .options = request.network.recipe,
          .optimizer = placed.network.schedule.optimizer};
}

/// Lays the job out in DRAM. Returns the checkpoint from which it starts.
Checkpoint prepare(const TrainRequest& request, PlacedNetwork& placed, NetworkJob& job,
                   const soc::Parameters& parameters, std::optional<Checkpoint> resumed) {
  Checkpoint start;
  formats::DataRequest wanted = wanted_data(request, placed.network);
  if (resumed && resumed->recipe.whole) {
    wanted.max_train = std::max(wanted.max_train, resumed->recipe.whole->train.count);
  }
  formats::Dataset data = job.read_data(wanted, request.weights_file());
  placed.fit_loss(data);
  if (plan::Schedule& schedule = placed.network.schedule; schedule.policy == plan::Policy::cosine) {
    schedule.max_batches = count_steps(request, placed, data.train.count);
  }
  job.take_network();
  if (placed.model) {
    host::notice("training with " + describe_recipe(placed.network));
  }
  Recipe recipe = make_recipe(request, placed, data, job, parameters);
  if (resumed) {
    start = std::move(*resumed);
    check_same_run(start.recipe, recipe, request.resume);
    check_same_samples(start.recipe, recipe, data, request.resume);
    const std::uint64_t done = start.state.progress.steps;
    if (done > recipe.steps) {
      throw InputError(
          "--resume {}: that run has done {} steps already, more than the {} asked for",
          request.resume.string(), done, recipe.steps);
    }
    host::notice(fmt::format("resuming after step {} of {}", done, recipe.steps));
  }
  start.recipe = std::move(recipe);

  job.job().seed = start.recipe.seed;
  job.job().shuffle = start.recipe.shuffle;
  job.job().steps = start.recipe.steps;
  job.job().checkpoint_interval =
      request.checkpoint_interval.value_or(default_checkpoint_interval(placed.network));
  const bool is_fresh = start.state.start != abi::job::Start::resume;
  job.set_state(is_fresh && !request.weights_file().empty()
                    ? job.read_weights(request.weights_file())
                    : start.state);
  job.set_data(data);
  return start;
}

/// The firmware watches the loss, which says nothing of the last update, and which a saturated
/// activation can keep finite.
bool kept_finite_weights(NetworkJob& job, Simulation& simulation) {
  const bool finite = std::ranges::all_of(job.view<float>(job.job().parameters),
                                          [](float value) { return std::isfinite(value); });
  if (!finite) {
    simulation.set_ending(
        {Status::diverged,
         "training diverged: a weight is NaN or infinite; try a lower learning_rate"});
  }
  return finite;
}

void write_final_weights(const PlacedNetwork& placed, const NetworkJob& job, const Checkpoint& last,
                         Simulation& simulation) {
  const std::uint64_t seen = last.recipe.steps * last.recipe.batch;
  if (const std::optional<std::string> sealed = job.sealed_weights(last.state, seen)) {
    formats::write_weights(simulation.out() / kSealedFile, *sealed, job.meaning());
  } else if (placed.model) {
    formats::write_weights(simulation.out() / kModelFile,
                           placed.model->encode(last.state.parameters), job.meaning());
  } else {
    formats::write_weights(simulation.out() / kWeightsFile,
                           formats::encode_weights(placed.network, last.state.parameters, seen),
                           job.meaning());
  }
}

void run_training(const TrainRequest& request, std::optional<Checkpoint> resumed,
                  Simulation& simulation) {
  PlacedNetwork placed = read_network(request.network);
  placed.check(plan::check_trainable(placed.network));
  if (!request.network.recipe.freeze.empty() &&
      std::ranges::all_of(placed.network.used_layers(), [](const plan::Layer& layer) {
        return plan::learnt_count(layer) == 0;
      })) {
    throw InputError("--freeze leaves nothing of {} to train", placed.file);
  }
  if (!request.export_folder.empty() && placed.placement != plan::Placement{}) {
    throw InputError("--export needs every layer on the cpu: QEMU has none of the other devices");
  }

  const bool is_resumed = resumed.has_value();
  NetworkJob job(simulation, placed, true);
  Checkpoint checkpoint =
      prepare(request, placed, job, simulation.parameters(), std::move(resumed));
  if (std::error_code absent; is_resumed &&
                              equivalent(request.simulation.out, request.resume, absent) &&
                              has_finished(request.resume, checkpoint.recipe.steps)) {
    host::notice("that run is complete, and stays as it is; --steps N trains it further");
    return;
  }
  const std::span<const std::byte> image = job.finish_layout();
  if (!request.export_folder.empty()) {
    export_for_qemu(request.export_folder, NetworkJob::firmware(), image,
                    static_cast<std::uint64_t>(simulation.parameters().at("dram.size").number()));
  }

  if (!request.resume.empty()) {
    for (const std::filesystem::path& file : files_to_keep(request)) {
      simulation.spare(file);
    }
  }
  TrainingWatcher watcher(simulation, job, checkpoint);
  // Before the first step this holds only the recipe, which is enough to start again.
  watcher.save(checkpoint.state);
  simulation.board().probe().add(watcher);
  const bool ended_well = job.run() && kept_finite_weights(job, simulation);
  simulation.board().probe().remove(watcher);
  if (ended_well) {
    watcher.save(job.state());
  }

  results::Run& result = simulation.record();
  result.seed = checkpoint.recipe.seed;
  result.steps = checkpoint.loss.size();
  result.checkpoint_steps = checkpoint.state.progress.steps;
  result.loss = checkpoint.loss;
  if (ended_well && !request.simulation.result_only) {
    write_final_weights(placed, job, checkpoint, simulation);
  }
}

}  // namespace

Outcome train(TrainRequest request) {
  std::optional<Checkpoint> resumed;
  if (!request.resume.empty()) {
    resumed = adopt_checkpoint(request);
  }
  return simulate(request.simulation, [&](Simulation& simulation) {
    run_training(request, std::move(resumed), simulation);
  });
}

}  // namespace edgevp::jobs
