// CIFAR-10's binary files: records of a label and a planar 32x32 colour image.

#include <algorithm>

#include "models/common/error.h"
#include "platform/formats/data_sources.h"
#include "platform/formats/images/image.h"
#include "platform/formats/input_file.h"

namespace edgevp::formats {
namespace {

constexpr plan::Shape kCifarShape{3, 32, 32};
constexpr uint32_t kCifarClasses = 10;
constexpr uint64_t kCifarRecordBytes = 1 + kCifarShape.size();

uint64_t count_cifar_records(const std::filesystem::path& path) {
  const uint64_t bytes = InputFile(path).skip_rest();
  if (bytes == 0 || bytes % kCifarRecordBytes != 0) {
    throw InputError(
        "{} is truncated or no CIFAR-10 file: its {} bytes are not whole records of {}",
        path.string(), bytes, kCifarRecordBytes);
  }
  return bytes / kCifarRecordBytes;
}

Split read_cifar_split(const std::vector<std::filesystem::path>& batches, uint32_t limit,
                       ImageFitter& fitter, DataLoad& load) {
  if (limit == 0 || batches.empty()) {
    return {};
  }
  uint64_t available = 0;
  for (const std::filesystem::path& batch : batches) {
    available += count_cifar_records(batch);
  }
  Split split{.available = static_cast<uint32_t>(std::min<uint64_t>(available, kAllSamples))};
  const uint32_t wanted = std::min(limit, split.available);
  load.check_size(batches[0].parent_path().string(), wanted, 1);
  split.pixels.reserve(uint64_t{wanted} * load.network.input.size());

  Image image{kCifarShape, Image::Layout::planar, std::vector<uint8_t>(kCifarShape.size())};
  for (const std::filesystem::path& batch : batches) {
    InputFile file(batch);
    uint8_t label = 0;
    for (uint64_t record = 0; split.count < wanted && file.read(&label, 1) == 1; ++record) {
      load.check_label(file.name(), record, label);
      load.numbered_classes = std::max(load.numbered_classes, label + 1U);
      split.labels.push_back(label);
      file.read(image.pixels.data(), image.pixels.size());
      fitter.append(image, file.name(), split.pixels);
      ++split.count;
    }
  }
  return split;
}

}  // namespace

bool load_cifar_folder(const std::filesystem::path& folder, DataLoad& load) {
  std::vector<std::filesystem::path> train;
  std::vector<std::filesystem::path> test;
  std::filesystem::path names;
  for (const std::filesystem::path& path : list_folder(folder)) {
    const std::string name = to_lower(path.filename().string());
    if (name.starts_with("data_batch_") && name.ends_with(".bin")) {
      train.push_back(path);
    } else if (name == "test_batch.bin") {
      test.push_back(path);
    } else if (name == "batches.meta.txt") {
      names = path;
    }
  }
  if (train.empty() && test.empty()) {
    return false;
  }

  load.numbered_classes = kCifarClasses;
  ImageFitter fitter(load.network.input);
  load.dataset.train = read_cifar_split(train, load.request.max_train, fitter, load);
  load.dataset.test = read_cifar_split(test, load.request.max_test, fitter, load);
  fitter.report(load.dataset.notices);
  if (!names.empty()) {
    load.dataset.class_names = read_list(names);
  }
  return true;
}

}  // namespace edgevp::formats
