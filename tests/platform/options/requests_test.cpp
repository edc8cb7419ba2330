#include "platform/options/requests.h"

#include <gmock/gmock.h>

#include <stdexcept>

namespace edgevp::cli {
namespace {

using CommandWords = std::vector<std::string>;

template <typename Request>
Request read_request(const CommandWords& command, void (*declare)(Arguments&, Request&)) {
  Request request;
  Arguments arguments(command, "");
  declare(arguments, request);
  EXPECT_TRUE(arguments.parse());
  return request;
}

}  // namespace

TEST(Requests, PrintTheWordsThatTheyWereReadFrom) {
  // clang-format off
  const CommandWords train{
      "edgevp", "train", "a net.cfg", "--data", "-d.csv", "--target", "x,y", "--held-out", "0.125",
      "--test-samples", "7", "--seed", "18446744073709551615", "--place", "0=fp16", "--place", "1=pim",
      "--set", "cpu.clock=1GHz", "--timing", "off", "--max-time", "1e-05", "--trace", "memory",
      "--trace-data", "0", "--trace-secure-data", "keep", "--trace-layer", "1,3", "--trace-layer", "5",
      "--steps", "9", "--no-eval"};
  const CommandWords run{
      "edgevp", "run", "a.elf", "--el", "1", "--load", "x@0x48000000", "--timeout", "2.5",
      "--", "--out", "", "--"};
  // clang-format on
  EXPECT_EQ(train_command(read_request(train, add_train_options)), train);
  EXPECT_EQ(run_command(read_request(run, add_run_options)), run);
}

TEST(Requests, PrintWhatAProgramPutInThem) {
  jobs::NetworkRequest request;
  request.network = {.cfg = "-net.cfg", .batch = 4};
  request.data.source = "fashion-mnist";
  EXPECT_THAT(eval_command(request),
              testing::ElementsAre("edgevp", "eval", "./-net.cfg", "--data", "fashion-mnist",
                                   "--untrained", "--batch", "4"));
}

TEST(Requests, ANewOptionIsPrintedOrIsAnError) {
  const auto with_rate = [](Arguments& arguments, std::optional<double>& rate) {
    arguments.number("--rate R", rate, "", 0, 1);
  };
  EXPECT_THAT(spell(std::optional(0.003), with_rate), testing::ElementsAre("--rate", "0.003"));
  EXPECT_THAT(spell(std::optional<double>(), with_rate), testing::IsEmpty());
  const auto unprintable = [](Arguments& arguments, int& /*request*/) {
    arguments.add(
        "--secret S", [](const std::string& /*word*/) {}, "");
  };
  EXPECT_THROW(spell(1, unprintable), std::logic_error);
}

}  // namespace edgevp::cli
