// Training on several cores.

#include <gtest/gtest.h>

#include "platform/host/files.h"
#include "tests/support/program.h"

namespace edgevp::test {

// Odd extents make the parts unequal, and cut through the kernels' tiles.
TEST(TrainingOnCores, GivesTheBitsOfOneCoreSooner) {
  const TempDir folder;
  folder.write("net.cfg",
               "[net]\nbatch=22\nwidth=28\nheight=28\nchannels=1\nlearning_rate=0.02\n"
               "[convolutional]\nfilters=7\nsize=3\npad=1\nbatch_normalize=1\nactivation=leaky\n"
               "[maxpool]\nsize=2\nstride=2\n"
               "[convolutional]\nfilters=7\nsize=5\npad=1\nactivation=relu\n"
               "[shortcut]\nfrom=-2\nactivation=leaky\n"
               "[connected]\noutput=45\nactivation=leaky\n"
               "[connected]\noutput=10\nactivation=linear\n[softmax]\n");
  const auto train = [&](const std::string& cores, const Words& options = {}) {
    test::Run run =
        simulate_edgevp(folder, Words{"train", "net.cfg", "--data", "fashion-mnist", "--steps", "3",
                                      "--no-eval", "--set", "cpu.cores=" + cores} +
                                    options);
    EXPECT_EQ(run.status, 0) << run;
    return run;
  };
  const test::Run one = train("1");
  for (const int cores : {3, 4}) {
    const test::Run several = train(std::to_string(cores));
    EXPECT_TRUE(host::read_file(several.out / "final.weights") ==
                host::read_file(one.out / "final.weights"));
    EXPECT_GT(
        one.result["step_seconds"].get<double>() / several.result["step_seconds"].get<double>(),
        cores / 2.0);
  }
  EXPECT_EQ(train("2", {"--place", "5-6=secure", "--timing", "off"}).result["loss"],
            one.result["loss"]);
}

}  // namespace edgevp::test
