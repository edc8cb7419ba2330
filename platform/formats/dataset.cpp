#include "platform/formats/dataset.h"

#include <algorithm>
#include <array>
#include <new>

#include "models/common/error.h"
#include "platform/formats/classes.h"
#include "platform/formats/data_sources.h"

namespace edgevp::formats {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFashionMnist = "fashion-mnist";
constexpr const char* kFashionMnistFolder = "/usr/share/datasets/fashion-mnist";
constexpr std::array kFashionMnistClasses = {"T-shirt/top", "Trouser",   "Pullover", "Dress",
                                             "Coat",        "Sandal",    "Shirt",    "Sneaker",
                                             "Bag",         "Ankle boot"};

void load_fashion_mnist(DataLoad& load) {
  if (!load_idx_folder(kFashionMnistFolder, load)) {
    throw InputError("Fashion-MNIST is not in {}; install Debian's package dataset-fashion-mnist",
                     kFashionMnistFolder);
  }
  load.dataset.class_names.assign(kFashionMnistClasses.begin(), kFashionMnistClasses.end());
}

void load_folder(const fs::path& folder, DataLoad& load) {
  // torchvision and CIFAR's archive put the files one level down.
  for (const fs::path& place : {folder, folder / "raw", folder / "cifar-10-batches-bin"}) {
    if (load_idx_folder(place, load) || load_cifar_folder(place, load)) {
      return;
    }
  }
  throw InputError(
      "{} holds neither IDX files (such as train-images-idx3-ubyte) nor CIFAR-10's binary files "
      "(such as data_batch_1.bin), nor .npy files; for images or a table, name the data file or "
      "the CSV file",
      folder.string());
}

void refuse_part_of_folder(const fs::path& path) {
  const std::string name = to_lower(path.filename().string());
  if (name.find("-ubyte") != std::string::npos ||
      (name.find("_batch") != std::string::npos && name.ends_with(".bin"))) {
    throw InputError("{} is one file of a data set; name its folder instead", path.string());
  }
}

/// For IDX and CIFAR-10 files. Their labels are the outputs' numbers, so they need no meaning.
void review_numbered_classes(DataLoad& load) {
  Dataset& dataset = load.dataset;
  if (is_autoencoder(load.network, load.numbered_classes)) {
    dataset.reconstructs_images = true;
    return;
  }
  dataset.class_names.resize(load.network.outputs());
  dataset.meaning.classes.resize(load.network.outputs());
  for (uint32_t label = 0; label < std::min(load.numbered_classes, load.network.outputs());
       ++label) {
    const std::string& name = dataset.class_names[label];
    dataset.meaning.classes[label] = {name.empty() ? std::to_string(label) : name, label,
                                      !load.is_for_training()};
  }
  review_classes(load, load.is_for_training() && dataset.train.count == dataset.train.available);
  dataset.meaning = {};
}

void make_pixels_the_targets(DataLoad& load) {
  Dataset& dataset = load.dataset;
  load.check_size(load.request.source, uint64_t{dataset.train.count} + dataset.test.count,
                  1 + sizeof(float));
  for (Split* split : {&dataset.train, &dataset.test}) {
    split->labels = {};
    split->targets.resize(split->pixels.size());
    std::ranges::transform(split->pixels, split->targets.begin(),
                           [](uint8_t pixel) { return static_cast<float>(pixel) / 255; });
    split->targets.insert(split->targets.end(), split->features.begin(), split->features.end());
    if (load.request.channels_last) {
      transpose_samples(split->targets, load.network.input.channels, load.network.input.pixels());
    }
  }
  dataset.class_names = {};
  dataset.target_columns.resize(load.network.outputs());
  dataset.notices.emplace_back(
      holds_arrays(load.request.source)
          ? "the data has no y, so the network reconstructs its input"
          : "the network has an output for each input and no softmax, so it reconstructs the "
            "images; labels are not used");
}

void load_source(DataLoad& load) {
  const DataRequest& request = load.request;
  const fs::path path = request.source;
  std::error_code error;
  if (request.source == kFashionMnist) {
    load_fashion_mnist(load);
    review_numbered_classes(load);
  } else if (!fs::exists(path, error)) {
    const std::array names = {std::string(kFashionMnist)};
    throw InputError("cannot read the data {}: there is no such file or folder{}", request.source,
                     suggestion(request.source, names));
  } else if (holds_arrays(path)) {
    load_arrays(path, load);
    if (load.numbered_classes != 0) {
      review_numbered_classes(load);
    }
  } else if (fs::is_directory(path, error)) {
    load_folder(path, load);
    review_numbered_classes(load);
  } else {
    refuse_part_of_folder(path);
    // A pipe can be read only once, so it is not inspected first.
    if (!fs::is_regular_file(path, error) || !is_darknet_data_file(path)) {
      load_csv(path, load);
      if (request.channels_last) {
        put_channels_first(load.dataset.train, load.network.input);
        put_channels_first(load.dataset.test, load.network.input);
      }
      return;
    }
    load_darknet_data(path, load);
  }
  if (!request.target_columns.empty() || !request.ignored_columns.empty() ||
      !request.test_file.empty() || request.raw) {
    throw InputError(
        "--target, --ignore, --test-data and --raw apply to CSV files, and {} is not one",
        request.source);
  }
  if (!load.prior.meaning.inputs.empty()) {
    load.dataset.warnings.push_back(fmt::format("{} was trained on a table, and {} holds images",
                                                load.prior.weights, request.source));
  }
  if (load.dataset.reconstructs_images) {
    make_pixels_the_targets(load);
  }
}

void check_splits(DataLoad& load) {
  const DataRequest& request = load.request;
  if (request.max_train != 0 && load.dataset.train.count == 0) {
    throw InputError("{} has no training samples", request.source);
  }
  if (request.max_test == 0 || load.dataset.test.count != 0) {
    return;
  }
  std::string cause = fmt::format("{} has no test samples", request.source);
  if (request.max_train == 0) {
    for (const std::string& warning : load.dataset.warnings) {
      cause += "; " + warning;
    }
    throw InputError("{}", cause);
  }
  load.dataset.warnings.push_back(cause + ", so the network is trained but not evaluated");
}

void check_outputs_are_classes(DataLoad& load) {
  Dataset& dataset = load.dataset;
  const size_t classes = dataset.class_names.size() - std::ranges::count(dataset.class_names, "");
  dataset.is_scored = can_be_classes(load.network, classes);
  if (!dataset.is_scored) {
    dataset.warnings.push_back(fmt::format(
        "the network's {} cannot be the {} of {}, so only its time is measured, and no accuracy; a "
        "classifier has an output for each of several classes, or ends in a [softmax]",
        counted(load.network.outputs(), "output"), counted(classes, "class"), load.request.source));
  }
}

void name_remaining_classes(Dataset& dataset, uint32_t outputs) {
  dataset.class_names.resize(outputs);
  for (uint32_t index = 0; index < outputs; ++index) {
    if (dataset.class_names[index].empty()) {
      dataset.class_names[index] = std::to_string(index);
    }
  }
}

}  // namespace

Dataset load_dataset(const DataRequest& request, const plan::Network& network, const Prior& prior) {
  constexpr uint32_t kMaxOutputs = 1 << 20;
  if (network.outputs() > kMaxOutputs) {
    throw InputError("the network has {} outputs, and data has at most {} classes or targets",
                     network.outputs(), kMaxOutputs);
  }
  DataLoad load{.request = request, .network = network, .prior = prior};
  try {
    load_source(load);
  } catch (const std::bad_alloc&) {
    throw InputError("{} does not fit in this computer's memory", request.source);
  }
  check_splits(load);
  if (!load.dataset.is_regression()) {
    if (load.dataset.is_scored) {
      check_outputs_are_classes(load);
    }
    name_remaining_classes(load.dataset, network.outputs());
  }
  return std::move(load.dataset);
}

}  // namespace edgevp::formats
