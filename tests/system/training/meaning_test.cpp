#include <gtest/gtest.h>

#include "tests/support/program.h"

namespace edgevp::test {
namespace {

TEST(StoredMeaning, FollowsWeightsThroughSealingAndUnsealing) {
  const TempDir folder;
  folder.write("net.cfg",
               "[net]\nbatch=2\ninputs=1\n[connected]\noutput=1\nactivation=linear\n[cost]\n");
  folder.write("train.csv", "x;y\n0,5;1.000\n2;3.000\n7;500\n");
  folder.write("test.csv", "y;x\n1.250;4\n");
  const test::Run trained =
      simulate_edgevp(folder, {"train", "net.cfg", "--data", "train.csv", "--test-data", "test.csv",
                               "--steps", "2", "--place", "0=secure"});
  ASSERT_EQ(trained.status, 0) << trained;
  const std::string sealed = trained.out / "final.sealed";
  ASSERT_EQ(run_edgevp(folder, {"unseal", sealed, "-o", "plain.weights"}).status, 0);

  for (const Words& weights : {Words{sealed, "--place", "0=secure"}, Words{"plain.weights"}}) {
    const test::Run tested = simulate_edgevp(
        folder, Words{"eval", "net.cfg", "--data", "test.csv", "--weights"} + weights);
    EXPECT_EQ(tested.result["test_rmse"], trained.result["test_rmse"]) << tested;
  }
}

}  // namespace
}  // namespace edgevp::test
