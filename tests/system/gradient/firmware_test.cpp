#include <gmock/gmock.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "platform/host/files.h"
#include "tests/models/gradient/packets.h"
#include "tests/system/gradient/each_model.h"

namespace edgevp::gradient {
namespace {

using testing::HasSubstr;

std::string build(const test::TempDir& folder, const std::string& name) {
  return test::build_firmware(folder, {"tests/system/gradient/firmware/" + name + ".cpp"});
}

class GradientFirmware : public EachModel {
 protected:
  /// The results of all the packets, one after the other.
  Packet send(const Packet& packets) {
    folder.write("packets.bin", {reinterpret_cast<const char*>(packets.data()),
                                 packets.size() * sizeof(packets[0])});
    const test::Run run = simulate({"run", build(folder, "batches")});
    EXPECT_EQ(run.status, 0) << run;
    const std::string bytes = host::read_file(folder / "results.bin");
    Packet results(bytes.size() / sizeof(packets[0]));
    std::memcpy(results.data(), bytes.data(), bytes.size());
    return results;
  }

  const abi::gradient::Shape shape;
};

TEST_P(GradientFirmware, GivesTheGoldenVectorsOfTheHlsOriginal) {
  const auto path = test::shared_file("data/gradient_vectors.txt");
  if (!path) {
    GTEST_SKIP() << "the golden vectors are not here";
  }
  Packet packets;
  Packet expected;
  std::ifstream file(*path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) {
      continue;
    }
    std::istringstream fields(line.substr(line.find(' ')));
    for (std::uint32_t word = 0, count = 0; fields >> std::hex >> word; ++count) {
      (count < shape.packet_words() ? packets : expected).push_back(word);
    }
  }
  ASSERT_EQ(expected.size(), 40 * shape.results());
  EXPECT_EQ(send(packets), expected);
}

TEST_P(GradientFirmware, FollowsTheRulesOnRandomPackets) {
  std::mt19937 random(5);
  Packet packets;
  Packet expected;
  for (int round = 0; round < 40; ++round) {
    const Packet packet = random_packet(shape, random);
    std::ranges::copy(packet, std::back_inserter(packets));
    std::ranges::copy(reference_results(shape, packet), std::back_inserter(expected));
  }
  EXPECT_EQ(send(packets), expected);
}

TEST_P(GradientFirmware, MistakesAreNamedWhileTheHardwareCarriesOn) {
  struct Mistake {
    const char* name;
    const char* outcome;
    const char* warning;
  };
  const std::string firmware = build(folder, "mistakes");
  const test::Run sound = simulate({"run", firmware}, {"--", "none"});
  EXPECT_THAT(sound.output, testing::StartsWith("2\n")) << sound;
  EXPECT_THAT(sound.errors, testing::Not(HasSubstr("warning")));

  for (const Mistake& mistake : std::initializer_list<Mistake>{
           {"short", "the results did not become valid", "short packet"},
           {"long", "2", "long packet"},
           {"wide", "the DMA did not finish", "too wide for the 14-bit length register"},
           {"misaligned", "2", "is misaligned"},
           {"early", "0", "read before it was valid"},
           {"no-tlast", "2", "no TLAST"},
           {"wrap", "1", "is 65568, which wraps in 16.16 to 32"},
           {"nan", "0", "is NaN"}}) {
    const test::Run run = simulate({"run", firmware}, {"--", mistake.name});
    EXPECT_THAT(run.output, testing::StartsWith(std::string(mistake.outcome) + '\n')) << run;
    EXPECT_THAT(run.errors, HasSubstr(mistake.warning));
    EXPECT_THAT(run.errors, testing::ContainsRegex("at [0-9.]+ .*s, PC 0x4[0-9a-f]+ in "));
  }
}

INSTANTIATE_TEST_SUITE_P(, GradientFirmware, testing::Values("tlm", "rtl"),
                         [](const auto& model) { return model.param; });

TEST(DmaFirmware, LoopsBackInBothModesWithInterrupts) {
  using test::operator+;
  const test::TempDir folder;
  const std::string firmware =
      test::build_firmware(folder, {"tests/system/gradient/firmware/loopback.cpp"});
  const auto expect_copies = [&](const test::Words& options, const std::string& more) {
    const test::Run run = test::simulate_edgevp(
        folder, test::Words{"run", firmware, "--set", "dma.loopback=true", "--timing", "detailed"} +
                    options);
    EXPECT_THAT(
        run.output,
        testing::StartsWith("25: gathered, then scattered\n17: gathered|, then scattered\n" + more))
        << run;
    EXPECT_THAT(run.errors, testing::Not(HasSubstr("warning")));
  };
  expect_copies({"--set", "dma.address_bits=32"}, "");
  expect_copies({"--set", "dma.address_bits=64"}, "");
  expect_copies({"--", "upper-half-first"}, "gathered, then scattered\n");
}

}  // namespace
}  // namespace edgevp::gradient
