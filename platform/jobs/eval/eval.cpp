#include "platform/jobs/eval/eval.h"

#include "platform/formats/arrays/npy.h"
#include "platform/formats/tables/csv_writer.h"
#include "platform/host/files.h"
#include "platform/jobs/network/network_job.h"

namespace edgevp::jobs {
namespace {

/// In a table's own units, and for an ONNX model in the shape of its output.
std::string outputs_npy(const PlacedNetwork& placed, const formats::Dataset& data,
                        std::span<const float> outputs) {
  std::vector<std::uint64_t> shape{data.test.count, placed.network.outputs()};
  if (placed.model) {
    shape.pop_back();
    shape.insert(shape.end(), placed.model->output_shape.begin(), placed.model->output_shape.end());
  }
  std::vector<float> values(outputs.begin(), outputs.end());
  for (std::size_t at = 0; data.is_regression() && at < values.size(); ++at) {
    const formats::ColumnScale& column = data.target_columns[at % data.target_columns.size()];
    values[at] = static_cast<float>(column.mean + column.scale * values[at]);
  }
  return formats::encode_npy(shape, values);
}

void run_evaluation(const NetworkRequest& request, Simulation& simulation) {
  using abi::job::Predictions;
  PlacedNetwork placed = read_network(request.network);
  NetworkJob job(simulation, placed, false);
  if (!request.weights_file().empty()) {
    job.set_state(job.read_weights(request.weights_file()));
  }
  job.job().seed = kDefaultSeed;

  formats::DataRequest wanted = request.data;
  wanted.max_train = 0;
  formats::Dataset data = job.read_data(wanted, request.weights_file());
  placed.fit_loss(data);
  job.take_network();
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

  if (!job.run() || request.simulation.result_only) {
    return;
  }
  const abi::job::Region predictions = job.job().predictions;
  if (type == Predictions::outputs) {
    host::write_file(simulation.out() / kOutputsFile,
                     outputs_npy(placed, data, job.view<float>(predictions)));
  }
  if (type != Predictions::none && data.is_scored) {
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
