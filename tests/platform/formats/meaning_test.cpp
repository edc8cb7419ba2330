#include "tests/platform/formats/fixture.h"

namespace edgevp::formats {
namespace {

class Meanings : public Formats {
 protected:
  /// Both columns have a mean of 20 and a deviation of 10.
  static constexpr const char* kTrees = "id;a;b;kind\n1;10,0;30;oak\n2;30;10;elm\n";

  Dataset load(std::string_view table, DataRequest request, const Prior& prior) {
    request.source = dir.write("t.csv", table);
    return load_dataset(request, net, prior);
  }
  Dataset train(std::string_view table, DataRequest request = {.held_out = 0}) {
    Dataset data = load(table, std::move(request), {});
    write_weights(weights, "weights", data.meaning);
    return data;
  }
  Dataset retrain(std::string_view table) {
    return load(table, {.held_out = 0}, read_prior(weights));
  }
  Dataset eval(std::string_view table, DataRequest request = {}) {
    request.max_train = 0;
    return load(table, std::move(request), read_prior(weights));
  }

  static std::string ramp() {
    std::string table = "a,b,y\n";
    for (int row = 0; row < 20; ++row) {
      table += fmt::format("{},{},{}\n", row * 0.1, row * row, row % 2);
    }
    return table;
  }

  plan::Network net = network("inputs=2", 2);
  std::filesystem::path weights = dir / "final.weights";
};

TEST_F(Meanings, GiveAnotherTableTheScalesClassesAndNumbersOfTraining) {
  train(kTrees);
  const Dataset data = eval("kind;B;a\nOAK;1.020;40\n");
  EXPECT_THAT(data.test.features, ElementsAre(2, 100));
  EXPECT_THAT(data.test.labels, ElementsAre(1));
  EXPECT_THAT(data.warnings, IsEmpty());
  EXPECT_THAT(eval("7;40;0;oak\n").test.features, ElementsAre(2, -2));
  EXPECT_THAT(refusal([&] { eval("a,c,kind\n1,2,oak\n"); }),
              HasSubstr("trained with the inputs 'a', 'b', but"));
  EXPECT_THAT(refusal([&] { eval(kTrees, {.raw = true}); }), HasSubstr("--raw does not suit"));
}

TEST_F(Meanings, KeepTheNumbersOfClassesThatAreNumbers) {
  train("a,b,y\n1,1,1\n2,2,2\n");
  const Dataset data = eval("a,b,y\n1,1,1.0\n1,1,0\n");
  EXPECT_THAT(data.test.labels, ElementsAre(0, 2));
  EXPECT_THAT(data.warnings,
              ElementsAre(HasSubstr("1 sample of 1 class that training never saw: '0'")));
}

TEST_F(Meanings, KeepTheOrderOfOneHotColumnsAndTheUnitsOfTargets) {
  train("a,b,no,yes\n1,1,0,1\n2,2,1,0\n");
  EXPECT_THAT(eval("a,b,yes,no\n1,1,1,0\n").test.labels, ElementsAre(1));
  net = network("inputs=1", 2, "cost");
  train("p,q,x\n10,1,0\n30,3,1\n", {.target_columns = "1-2", .held_out = 0});
  EXPECT_THAT(eval("x,q,p\n0,7,50\n").test.targets, ElementsAre(3, 5));
}

TEST_F(Meanings, RememberRawValuesAndTheRowsHeldOut) {
  const Dataset trained = train(ramp(), {.held_out = 0.5});
  EXPECT_EQ(eval(ramp()).test.features, trained.test.features);
  EXPECT_THAT(eval(ramp(), {.held_out = 0.75}).warnings, ElementsAre(HasSubstr("was trained on")));
  train(kTrees, {.held_out = 0, .raw = true});
  EXPECT_THAT(eval("a,b,kind\n5,6,oak\n").test.features, ElementsAre(5, 6));
}

TEST_F(Meanings, HoldInFurtherTraining) {
  train(kTrees);
  const Dataset same = retrain("a,b,kind\n40,50,oak\n");
  EXPECT_THAT(same.train.features, ElementsAre(2, 3));
  EXPECT_THAT(same.train.labels, ElementsAre(1));

  const Dataset other = retrain("u,v,kind\n1,1,yew\n3,3,oak\n");
  EXPECT_THAT(other.train.features, ElementsAre(-1, -1, 1, 1));
  EXPECT_THAT(other.class_names, ElementsAre("yew", "oak"));
  EXPECT_THAT(other.warnings, AllOf(Contains(HasSubstr("whose own statistics")),
                                    Contains(HasSubstr("never saw 'yew'"))));

  net.layers[0].dont_load = true;
  EXPECT_THAT(retrain("a,b,kind\n1,1,yew\n3,3,oak\n").class_names, ElementsAre("oak", "yew"));
}

TEST_F(Meanings, ThatAreMissingComeFromTheRowsThatTrainingSaw) {
  const DataRequest tested{.test_file = dir.write("test.csv", "a,b,y\n1,1,0\n")};
  const auto mean = [](const Dataset& data) { return data.input_columns[1].mean; };
  const double of_most_rows = mean(load(ramp(), {}, {}));
  const double of_half = mean(load(ramp(), {.held_out = 0.5}, {}));
  ASSERT_NE(of_most_rows, 123.5);

  EXPECT_EQ(mean(eval(ramp(), tested)), of_most_rows);
  EXPECT_THAT(eval(ramp(), tested).warnings, ElementsAre(HasSubstr("add --held-out 0")));
  EXPECT_EQ(mean(eval(ramp(), {.held_out = 0, .test_file = tested.test_file})), 123.5);
  dir.write("result.json", R"({"command": ["edgevp", "train", "--test-data", "other.csv"]})");
  EXPECT_EQ(mean(eval(ramp(), tested)), 123.5);
  dir.write("result.json", R"({"command": ["edgevp", "train", "--held-out=0.5"]})");
  EXPECT_EQ(mean(eval(ramp(), tested)), of_half);
}

TEST_F(Meanings, OfFormat1AreReadAndOthersRefused) {
  const std::string text = R"({"format": 1, "classes": [{"name": "oak"}, {"name": "elm"}],
      "table": {"inputs": [{"name": "a", "mean": 5, "scale": 2}, {"name": "b"}],
                "targets": [{"name": "kind"}]}})";
  const auto eval_with = [&](std::string_view meaning) {
    dir.write("final.weights.meaning.json", meaning);
    return eval(kTrees);
  };
  EXPECT_THAT(eval_with(text).test.features, ElementsAre(2.5, 30, 12.5, 10));
  EXPECT_THAT(eval_with(text).test.labels, ElementsAre(0, 1));
  EXPECT_THAT(refusal([&] { eval_with(replaced(text, "1,", "2,")); }), HasSubstr("has format 2"));
  EXPECT_THAT(refusal([&] { eval_with(replaced(text, ": 2", ": 0")); }), HasSubstr("scale of 'a'"));
  EXPECT_THAT(refusal([&] { eval_with("[]"); }), HasSubstr("does not describe"));
}

TEST_F(Meanings, BelongToOneFileOfWeights) {
  train(kTrees);
  EXPECT_FALSE(read_prior(write_gzip("final.weights.gz", "weights")).meaning.empty());
  dir.write("final.weights", "others");
  EXPECT_THAT(refusal([&] { read_prior(weights); }), HasSubstr("was written for other weights"));
  write_weights(weights, "of images", {});
  EXPECT_TRUE(read_prior(weights).meaning.empty());
}

}  // namespace
}  // namespace edgevp::formats
