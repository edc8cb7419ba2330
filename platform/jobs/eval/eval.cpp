#include "platform/jobs/eval/eval.h"

#include "platform/formats/tables/csv_writer.h"
#include "platform/host/files.h"
#include "platform/jobs/network/network_job.h"

namespace edgevp::jobs {
namespace {

void run_evaluation(const NetworkRequest& request, Simulation& simulation) {
  using abi::job::Predictions;
  const PlacedNetwork placed = read_network(request.network);
  NetworkJob job(simulation, placed, false);
  if (!request.weights.empty()) {
    job.set_state(job.read_weights(request.weights));
  }
  job.job().seed = kDefaultSeed;

  formats::DataRequest wanted = request.data;
  wanted.max_train = 0;
  formats::Dataset data = job.read_data(wanted, request.weights);
  job.set_data(data);

  // A sealed last layer gives away its top class and nothing else.
  const bool concealed =
      soc::target_of(placed.placement[placed.network.layer_count - 1]).vault() != nullptr;
  const Predictions type = !concealed             ? Predictions::outputs
                           : data.is_regression() ? Predictions::none
                                                  : Predictions::classes;
  const std::uint64_t words = type == Predictions::outputs ? placed.network.outputs() : 1;
  job.job().prediction_type = type;
  job.job().predictions = job.allocate(data.test.count * words * sizeof(float), "the predictions");
  job.finish_layout();

  if (job.run() && type != Predictions::none && data.is_scored && !request.simulation.result_only) {
    const abi::job::Region predictions = job.job().predictions;
    host::write_file(simulation.out() / kPredictionsFile,
                     type == Predictions::outputs
                         ? formats::predictions_csv(data, job.view<float>(predictions))
                         : formats::predictions_csv(data, job.view<std::uint32_t>(predictions)));
  }
}

}  // namespace

Outcome eval(const NetworkRequest& request) {
  return simulate(request.simulation,
                  [&](Simulation& simulation) { run_evaluation(request, simulation); });
}

}  // namespace edgevp::jobs
