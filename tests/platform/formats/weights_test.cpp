#include "platform/formats/darknet/weights.h"

#include <cmath>
#include <numeric>

#include "sw/plan/parameters.h"
#include "tests/platform/formats/fixture.h"

namespace edgevp::formats {
namespace {

const std::string kWeightsCfg = R"([net]
height=3
width=3
channels=2
[convolutional]
filters=3
size=2
batch_normalize=1
#0
[connected]
output=4
batch_normalize=1
#1
[connected]
output=2
#2
)";
constexpr size_t kConvolutionParameters = 3 * 4 + 3 * 8;
constexpr size_t kMiddleParameters = 4 * 4 + 4 * 12;
constexpr size_t kAllParameters = kConvolutionParameters + kMiddleParameters + 2 + 2 * 4;

std::vector<float> counting(size_t count) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), 1.0F);
  return values;
}

std::string weights_file(const std::vector<uint32_t>& header, const std::vector<float>& values) {
  return std::string(reinterpret_cast<const char*>(header.data()), 4 * header.size()) +
         std::string(reinterpret_cast<const char*>(values.data()), 4 * values.size());
}

class WeightsFiles : public Formats {
 protected:
  Weights read(std::string_view content, const std::string& network = kWeightsCfg,
               WeightsUse use = WeightsUse::training) {
    return read_weights(dir.write("in.weights", content), cfg(network), use, notices);
  }

  /// Reads a file, and expects what libdarknet holds in memory after it has read the same.
  Weights read_like_darknet(std::string_view content, const std::string& network = kWeightsCfg) {
    Weights weights = read(content, network);
    run_darknet({"resave", "net.cfg", "in.weights", "out.weights"});
    EXPECT_EQ(host::read_file(dir / "out.weights"),
              encode_weights(cfg(kWeightsCfg).network, weights.parameters, weights.images_seen));
    return weights;
  }

  const std::vector<float> values = counting(kAllParameters);
  const std::string clean = weights_file({0, 2, 0, 640, 0}, values);
};

TEST_F(WeightsFiles, LoadAsInLibdarknetWithEveryHeader) {
  EXPECT_EQ(read_like_darknet(clean).parameters, values);
  EXPECT_EQ(read_like_darknet(weights_file({0, 2, 5, 7, 1}, values)).images_seen, 0x1'0000'0007);
  EXPECT_EQ(read_like_darknet(weights_file({0, 1, 0, 640}, values)).images_seen, 640);
  EXPECT_NE(read_like_darknet(weights_file({0, 1001, 0, 640}, values)).parameters, values);
}

TEST_F(WeightsFiles, OfA32BitBoardLoad) {
  const Weights trained = read(weights_file({0, 2, 0, 640}, values));
  EXPECT_EQ(trained.parameters, values);
  EXPECT_EQ(trained.images_seen, 640);

  std::vector<float> untrained = values;
  std::fill_n(untrained.begin(), 3, 0.0F);
  EXPECT_EQ(read(weights_file({0, 2, 0, 0}, untrained)).parameters, untrained);
  const std::string cut = weights_file({0, 2, 0, 0, 0}, untrained).substr(0, clean.size() - 4);
  EXPECT_THAT(refusal([&] { read(cut); }), HasSubstr("truncated"));
}

TEST_F(WeightsFiles, OfAFlippedLayerLoadAsInLibdarknetAndAreWrittenBack) {
  const std::string flipped = replaced(kWeightsCfg, "#0", "flipped=1");
  const Weights weights = read_like_darknet(clean, flipped);
  EXPECT_NE(weights.parameters, values);
  EXPECT_EQ(encode_weights(cfg(flipped).network, weights.parameters, 640), clean);
}

TEST_F(WeightsFiles, LeaveOutWhatDontloadSkips) {
  const std::vector<uint32_t> header = {0, 2, 0, 0, 0};
  read_like_darknet(weights_file(header, counting(kAllParameters - 3 * 3)),
                    replaced(kWeightsCfg, "#0", "dontloadscales=1"));

  const std::string fresh_middle = replaced(kWeightsCfg, "#1", "dontload=1");
  const Weights weights =
      read(weights_file(header, counting(kAllParameters - kMiddleParameters)), fresh_middle);
  EXPECT_TRUE(cfg(fresh_middle).network.layers[1].dont_load);
  EXPECT_EQ(weights.parameters[kConvolutionParameters], 0);
  EXPECT_EQ(weights.parameters[kConvolutionParameters + kMiddleParameters],
            kConvolutionParameters + 1);
  EXPECT_EQ(read(clean, fresh_middle, WeightsUse::evaluation).parameters, values);

  // A new last layer on top of a network that was trained for other classes.
  read_like_darknet(clean + "more", replaced(kWeightsCfg, "#2", "dontload=1"));
  EXPECT_THAT(notices, testing::Contains(HasSubstr("last 44 bytes are left unread")));
}

TEST_F(WeightsFiles, OfAnyOtherLengthAreRefused) {
  for (size_t size = 0; size < clean.size(); ++size) {
    EXPECT_THAT(refusal([&] { read(clean.substr(0, size)); }), HasSubstr("truncated")) << size;
  }
  for (size_t extra = 1; extra < 10; ++extra) {
    EXPECT_THAT(refusal([&] { read(clean + std::string(extra, 0)); }), HasSubstr("too long"));
  }
  EXPECT_THAT(refusal([&] { read(clean.substr(0, 20 + 4 * kConvolutionParameters)); }),
              HasSubstr("ends just before layer 1 (connected, line 10)"));
}

TEST_F(WeightsFiles, WithBadContentAreRefused) {
  const auto refusal_with = [&](size_t index, float value) {
    std::vector<float> changed = values;
    changed[index] = value;
    return refusal([&] { read(weights_file({0, 2, 0, 0, 0}, changed)); });
  };
  EXPECT_THAT(refusal_with(14, NAN), HasSubstr("value 2 of the weights of layer 0"));
  EXPECT_THAT(refusal_with(9, -1), HasSubstr("value 0 of the rolling variances of layer 0"));
  EXPECT_THAT(refusal([&] { read(kWeightsCfg); }), HasSubstr("not a Darknet weights file"));
  EXPECT_FALSE(is_sealed_file(dir / "in.weights"));
  EXPECT_THAT(refusal([&] { read("EDGEVPSL" + clean); }), HasSubstr("sealed weights"));
  EXPECT_TRUE(is_sealed_file(dir / "in.weights"));
}

}  // namespace
}  // namespace edgevp::formats
