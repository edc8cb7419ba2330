// NumPy wrote the files of arrays/. Each holds 0, 1, 2... as three samples of 2 x 4 x 5, as bytes
// or as (value - 60) / 4, and the labels 2, 0, 1.

#include <numeric>
#include <random>

#include "platform/formats/arrays/npy.h"
#include "platform/host/files.h"
#include "tests/platform/formats/fixture.h"

namespace edgevp::formats {
namespace {

class ArrayData : public Formats {
 protected:
  static std::filesystem::path numpys(const std::string& name) {
    return test::source_file("tests/platform/formats/arrays/" + name);
  }
  static std::vector<float> quarters() {
    std::vector<float> values(120);
    std::ranges::generate(values, [at = -60.F]() mutable { return at++ / 4; });
    return values;
  }
  plan::Network ending_in(const std::string& lines) {
    return cfg("[net]\nchannels=2\nheight=4\nwidth=5\n[conn]\n" + lines).network;
  }
  /// A folder with these arrays.
  std::string save(
      const std::vector<std::tuple<const char*, std::vector<uint64_t>, std::vector<float>>>& all) {
    for (const auto& [name, shape, values] : all) {
      host::write_file(arrays_ / name, encode_npy(shape, values));
    }
    return arrays_.path();
  }

  test::TempDir arrays_;
};

TEST_F(ArrayData, AsKerasSavesItGetsItsChannelsFirst) {
  const Dataset data =
      load_dataset({.source = numpys("keras.npz")}, ending_in("output=3\n[softmax]"));
  std::vector<uint8_t> expected(120);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(data.train.pixels, expected);
  EXPECT_THAT(data.train.labels, ElementsAre(2, 0, 1));
  EXPECT_THAT(data.test.labels, ElementsAre(2, 0));
}

TEST_F(ArrayData, IsTheSameInAnyTypeOrderAndEndianness) {
  const Dataset data = load_dataset({.source = numpys("columns.npz"), .max_train = 2},
                                    ending_in("output=3\n[softmax]"));
  EXPECT_EQ(data.test.features, quarters());
  EXPECT_THAT(data.train.features, testing::ElementsAreArray(quarters().data(), 80));
  EXPECT_THAT(data.train.labels, ElementsAre(2, 0));
  EXPECT_EQ(data.train.available, 3);
}

TEST_F(ArrayData, WithoutTruthIsItsOwnTargetOrIsNotScored) {
  const std::string source = numpys("floats.npy");
  EXPECT_EQ(load_dataset({.source = source}, ending_in("output=40\n[cost]")).train.targets,
            quarters());
  EXPECT_FALSE(load_dataset({.source = source, .max_train = 0}, ending_in("output=3")).is_scored);
  EXPECT_THAT(refusal([&] { load_dataset({.source = source}, ending_in("output=3")); }),
              HasSubstr("the target is the input"));
}

TEST_F(ArrayData, IsWrittenAsNumPyWritesIt) {
  const std::vector<uint64_t> shape{3, 2, 4, 5};
  // NumPy's header ends in one more comma.
  EXPECT_EQ(replaced(encode_npy(shape, quarters()), ")}  ", "), }"),
            host::read_file(numpys("floats.npy")));
}

TEST_F(ArrayData, IsRefusedByName) {
  const plan::Network network = ending_in("output=3\n[softmax]");
  const auto cause = [&](const std::string& source) {
    return refusal([&] { load_dataset({.source = source}, network); });
  };
  EXPECT_THAT(cause(numpys("pickled.npz")), HasSubstr("pickled Python objects"));
  EXPECT_THAT(cause(save({{"images.npy", {3, 40}, quarters()}})), HasSubstr("arrays are 'images'"));
  EXPECT_THAT(cause(save({{"x_train.npy", {3, 5, 8}, quarters()}})),
              HasSubstr("has the shape (3, 5, 8), and the network takes samples of (2, 4, 5)"));
  save({{"x_train.npy", {3, 40}, quarters()}});
  EXPECT_THAT(cause(save({{"y_train.npy", {2}, {0, 1}}})), HasSubstr("has 3 samples, but"));
  EXPECT_THAT(cause(save({{"y_train.npy", {3}, {0, 1, 3}}})), HasSubstr("sample 2 is of class 3"));
  EXPECT_THAT(cause(save({{"y_train.npy", {3}, {0, 0.5, 1}}})), HasSubstr("sample 1 is 0.5"));
  EXPECT_THAT(cause(save({{"y_train.npy", {3}, {0, NAN, 1}}})), HasSubstr("sample 1 holds nan"));
  EXPECT_THAT(cause(save({{"y_train.npy", {3}, {0, 1}}})), HasSubstr("is truncated"));
}

TEST_F(ArrayData, ThatIsDamagedIsRefusedOrReadWhole) {
  const plan::Network network = ending_in("output=3\n[softmax]");
  const std::string clean = host::read_file(numpys("keras.npz"));
  const Dataset expected = load_dataset({.source = numpys("keras.npz")}, network);
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::string damaged = clean;
    damaged[random() % damaged.size()] ^= static_cast<char>(1 << random() % 8);
    host::write_file(arrays_ / "damaged.npz", damaged);
    try {
      ASSERT_EQ(load_dataset({.source = arrays_ / "damaged.npz"}, network).train.pixels,
                expected.train.pixels);
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 50);
}

}  // namespace
}  // namespace edgevp::formats
