#include "platform/formats/tables/csv_writer.h"
#include "tests/platform/formats/fixture.h"

namespace edgevp::formats {
namespace {

std::string idx_file(const std::vector<uint32_t>& sizes, std::string_view values) {
  std::string content = {0, 0, 8, static_cast<char>(sizes.size())};
  for (const uint32_t size : sizes) {
    for (const int shift : {24, 16, 8, 0}) {
      content += static_cast<char>(size >> shift);
    }
  }
  return content.append(values);
}

std::string pixels_of(const Split& split) {
  return {split.pixels.begin(), split.pixels.end()};
}

class IdxFolders : public Formats {
 protected:
  static constexpr const char* kImages = "train-images-idx3-ubyte";
  static constexpr const char* kLabels = "train-labels-idx1-ubyte";

  IdxFolders() {
    dir.write(kImages, idx_file({3, 2, 2}, "abcdefghijkl"));
    dir.write(kLabels, idx_file({3}, "\2\1\2"));
    write_gzip("t10k-images.idx3-ubyte.gz", idx_file({1, 2, 2}, "wxyz"));
    write_gzip("T10K-labels.idx1-ubyte.gz", idx_file({1}, "\1"));
  }

  Dataset load(std::string_view input = "height=2 width=2 channels=1", int outputs = 3) {
    return load_dataset(request, network(input, outputs));
  }

  std::string refusal_with(const char* file, std::string_view content) {
    const std::string original = host::read_file(dir / file);
    dir.write(file, content);
    std::string message = refusal([&] { load(); });
    dir.write(file, original);
    return message;
  }

  DataRequest request{.source = dir.path()};
};

TEST_F(IdxFolders, LoadGzippedOrNot) {
  const Dataset data = load();
  EXPECT_EQ(pixels_of(data.train), "abcdefghijkl");
  EXPECT_THAT(data.train.labels, ElementsAre(2, 1, 2));
  EXPECT_EQ(pixels_of(data.test), "wxyz");
  EXPECT_THAT(data.class_names, ElementsAre("0", "1", "2"));
  EXPECT_THAT(data.notices, IsEmpty());
  EXPECT_EQ(pixels_of(load("inputs=4").test), "wxyz");
  EXPECT_EQ(pixels_of(load("height=2 width=2 channels=3").test), "wxyzwxyzwxyz");
}

TEST_F(IdxFolders, WithInterleavedChannelsBecomePlanar) {
  dir.write(kImages, idx_file({1, 3, 1, 2}, "aAbBcC"));
  dir.write(kLabels, idx_file({1}, "\1"));
  request.max_test = 0;
  EXPECT_EQ(pixels_of(load("height=3 width=1 channels=2").train), "abcABC");
}

TEST_F(IdxFolders, AreReadOnlyAsFarAsNeeded) {
  std::filesystem::remove(dir / kImages);
  write_gzip(kImages, idx_file({3, 2, 2}, "abcdefgh"));
  dir.write("t10k-images.idx3-ubyte.gz", "never opened");
  request.max_train = 2;
  request.max_test = 0;
  const Dataset data = load();
  EXPECT_EQ(pixels_of(data.train), "abcdefgh");
  EXPECT_EQ(data.train.available, 3);
  request.max_train = 3;
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("truncated"));
}

TEST_F(IdxFolders, ThatAreDamagedOrDoNotFitAreRefused) {
  EXPECT_THAT(refusal_with(kImages, idx_file({3, 2, 2}, "abc")), HasSubstr("truncated"));
  EXPECT_THAT(refusal_with(kImages, idx_file({3, 2, 2}, "abcdefghijklm")), HasSubstr("longer"));
  EXPECT_THAT(refusal_with(kImages, idx_file({~0U, 2, 2}, "")), HasSubstr("4294967295 items"));
  EXPECT_THAT(refusal_with(kImages, idx_file({3, ~0U, ~0U}, "")), HasSubstr("impossible size"));
  EXPECT_THAT(refusal_with(kImages, "<html>"), HasSubstr("not an IDX file"));
  EXPECT_THAT(refusal_with(kLabels, idx_file({2}, "\1\1")), HasSubstr("holds 2 labels"));
  EXPECT_THAT(refusal_with(kLabels, idx_file({3}, "\1\3\1")), HasSubstr("sample 1 is of class 3"));
  EXPECT_THAT(refusal([&] { load("height=3 width=3 channels=1"); }),
              HasSubstr("images of 2x2x1, which do not fit the network's input of 3x3x1"));
  request.max_bytes = 11;
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("3 samples of 4 bytes exceed"));
}

TEST_F(IdxFolders, WithoutTestFilesTrainWithAWarningButDoNotEvaluate) {
  std::filesystem::remove(dir / "t10k-images.idx3-ubyte.gz");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("no IDX file of images beside it"));
  std::filesystem::remove(dir / "T10K-labels.idx1-ubyte.gz");
  EXPECT_THAT(load().warnings, ElementsAre(HasSubstr("no training samples of 1 class: '0'"),
                                           HasSubstr("no test samples")));
  request.max_train = 0;
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("no test samples"));
}

TEST_F(Formats, ANetworkWhoseOutputsCannotBeClassesReconstructsOrIsNotScored) {
  const DataRequest request{.source = "fashion-mnist", .max_train = 2, .max_test = 1};
  const Dataset data = load_dataset(request, network("inputs=784", 784, "cost"));
  EXPECT_THAT(data.train.labels, IsEmpty());
  ASSERT_EQ(data.train.targets.size(), 2 * 784);
  EXPECT_FLOAT_EQ(data.train.targets[1200] * 255, data.train.pixels[1200]);
  EXPECT_EQ(std::ranges::max(data.test.targets), 1);
  std::vector<float> outputs = data.test.targets;
  outputs[0] += 14;
  EXPECT_EQ(predictions_csv(data, outputs), "sample,rmse\n0,0.5\n");

  EXPECT_FALSE(load_dataset(request, network("inputs=784", 64, "cost")).is_scored);
  EXPECT_TRUE(load_dataset(request, network("inputs=784", 10, "cost")).is_scored);
}

TEST_F(Formats, FashionMnistHasItsPublishedContent) {
  const plan::Network lenet = network("height=28 width=28 channels=1", 10);
  const Dataset data = load_dataset({.source = "fashion-mnist", .max_train = 5}, lenet);
  EXPECT_EQ(data.train.available, 60'000);
  EXPECT_THAT(data.train.labels, ElementsAre(9, 0, 0, 3, 0));
  EXPECT_EQ(data.class_names[9], "Ankle boot");
  EXPECT_EQ(data.test.pixels.size(), 10'000 * 28 * 28);
  EXPECT_EQ(std::ranges::count(data.test.labels, 7), 1000);
  EXPECT_THAT(refusal([&] { load_dataset({.source = "fashion_mnist"}, lenet); }),
              HasSubstr("did you mean 'fashion-mnist'?"));
}

TEST_F(Formats, CifarBatchesLoadInOrderAndAreResized) {
  const auto record = [](char label) {
    return label + std::string(1024, 'r') + std::string(1024, 'g') + std::string(1024, 'b');
  };
  dir.write("cifar-10-batches-bin/data_batch_2.bin", record(2));
  dir.write("cifar-10-batches-bin/data_batch_1.bin", record(1) + record(0));
  dir.write("cifar-10-batches-bin/test_batch.bin", record(1));
  dir.write("cifar-10-batches-bin/batches.meta.txt", "airplane\nautomobile\nbird\n\n");
  const auto load = [&](std::string_view input) {
    return load_dataset({.source = dir.path()}, network(input, 3));
  };

  const Dataset data = load("height=32 width=32 channels=3");
  EXPECT_THAT(data.train.labels, ElementsAre(1, 0, 2));
  EXPECT_EQ(pixels_of(data.test), record(1).substr(1));
  EXPECT_THAT(data.class_names, ElementsAre("airplane", "automobile", "bird"));

  const Dataset small = load("height=2 width=2 channels=3");
  EXPECT_EQ(pixels_of(small.test), "rrrrggggbbbb");
  EXPECT_THAT(small.notices, ElementsAre(HasSubstr("resized and centre-cropped 4 images")));

  dir.write("cifar-10-batches-bin/test_batch.bin", record(1).substr(1));
  EXPECT_THAT(refusal([&] { load("inputs=3072"); }), HasSubstr("test_batch.bin is truncated"));
}

}  // namespace
}  // namespace edgevp::formats
