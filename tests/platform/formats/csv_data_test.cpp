#include <cmath>

#include "platform/formats/tables/csv_writer.h"
#include "tests/platform/formats/fixture.h"

namespace edgevp::formats {
namespace {

using testing::FloatNear;
using testing::Pointwise;

class CsvData : public Formats {
 protected:
  Dataset load(std::string_view content, int inputs, int outputs, std::string_view last) {
    request.source = dir.write("t.data", content);
    return load_dataset(request, network(fmt::format("inputs={}", inputs), outputs, last));
  }

  DataRequest request{.held_out = 0};
};

TEST_F(CsvData, IsStandardisedByTheTrainingRowsAlone) {
  request.target_columns = "Y";
  request.test_file = dir.write("test.csv", "y;when;fixed\n50;1700000004,5;8\n");
  const Dataset data = load("y,when,fixed\n10,1700000000,7\n30,1700000001,7\n", 2, 1, "cost");
  EXPECT_THAT(data.train.features, ElementsAre(-1, 0, 1, 0));
  EXPECT_THAT(data.train.targets, ElementsAre(-1, 1));
  EXPECT_THAT(data.test.features, ElementsAre(8, 1));
  EXPECT_THAT(data.test.targets, ElementsAre(3));
  EXPECT_THAT(data.warnings, ElementsAre(HasSubstr("the last activation, logistic")));
  EXPECT_EQ(data.target_columns[0].mean, 20);
  EXPECT_EQ(data.target_columns[0].scale, 10);
  EXPECT_EQ(predictions_csv(data, std::vector{2.5F}), "line,y_predicted,y_expected\n2,45,50\n");

  const auto load_tested_on = [&](std::string_view test) {
    dir.write("test.csv", test);
    return load("y,when,fixed\n1,2,3\n", 2, 1, "cost");
  };
  EXPECT_THAT(load_tested_on("fixed,y,When\n5,1,9\n").test.features, ElementsAre(7, 2));
  EXPECT_THAT(load_tested_on("1,9,5\n").test.features, ElementsAre(7, 2));
  EXPECT_THAT(refusal([&] { load_tested_on("y,time,fixed\n1,2,3\n"); }),
              HasSubstr("must have the columns 'when', 'fixed' and 'y'"));
}

TEST_F(CsvData, HoldsOutTheSameRowsFromAllOverTheFile) {
  std::string content;
  for (int line = 1; line <= 1000; ++line) {
    content += fmt::format("{},{},{}\n", line, 2 * line, -line);
  }
  request.held_out = 0.25;
  const Dataset data = load(content, 1, 2, "cost");
  ASSERT_EQ(data.train.count, 750);
  ASSERT_EQ(data.test.count, 250);

  std::vector<int> uses(1001);
  for (const Split* split : {&data.train, &data.test}) {
    for (size_t sample = 0; sample < split->count; ++sample) {
      const int line = std::stoi(split->names[sample]);
      const ColumnScale& input = data.input_columns[0];
      EXPECT_NEAR(input.mean + input.scale * split->features[sample], line, 1e-3);
      EXPECT_FLOAT_EQ(split->targets[2 * sample + 1], -split->features[sample]);
      ++uses[line];
    }
  }
  EXPECT_EQ(std::ranges::count(uses, 1), 1000);
  EXPECT_NEAR(std::stoi(data.test.names[125]), 500, 100);

  request.max_train = 0;
  request.max_test = 10;
  const Dataset part = load(content, 1, 2, "cost");
  EXPECT_EQ(part.train.count, 0);
  EXPECT_EQ(part.test.available, 250);
  EXPECT_EQ(part.test.features,
            std::vector(data.test.features.begin(), data.test.features.begin() + 10));
}

TEST_F(CsvData, HasClassesByNameNumberOrOneHot) {
  const Dataset named = load("id,x,kind\n1,1,Oak\n2,2,=ash\n3,3,OAK\n", 1, 2, "softmax");
  EXPECT_THAT(named.train.labels, ElementsAre(1, 0, 1));
  EXPECT_THAT(named.class_names, ElementsAre("=ash", "Oak"));
  EXPECT_THAT(named.notices,
              ElementsAre(HasSubstr("row numbers: 'id'"), HasSubstr("predicting 'kind' from 'x'"),
                          HasSubstr("inputs are standardised")));
  EXPECT_THAT(named.train.features,
              Pointwise(FloatNear(1e-6F), {-std::sqrt(1.5F), 0.0F, std::sqrt(1.5F)}));

  EXPECT_THAT(load("label,x\n2,5\n0,6\n2.0,7\n", 1, 3, "softmax").train.labels,
              ElementsAre(2, 0, 2));
  EXPECT_THAT(load("5,10\n6,9\n7,-1\n", 1, 3, "cost").class_names, ElementsAre("-1", "9", "10"));
  const Dataset one_hot = load("x,no,yes\n5,0,1\n6,1,0\n", 1, 2, "softmax");
  EXPECT_THAT(one_hot.train.labels, ElementsAre(1, 0));
  EXPECT_THAT(one_hot.class_names, ElementsAre("no", "yes"));
  EXPECT_THAT(load("0,1,2\n0.5,1.5,1\n2.5,3.5,0\n", 2, 2, "softmax").train.labels,
              ElementsAre(1, 0));
}

TEST_F(CsvData, GivesPredictionsOfClasses) {
  request.test_file = dir / "t.data";
  const Dataset data = load("x,kind\n1,\"oak, red\"\n2,=ash\n", 1, 2, "softmax");
  EXPECT_EQ(predictions_csv(data, std::vector{0.25F, 0.75F, 0.375F, 0.625F}),
            "line,predicted,expected,correct,score\n2,\"oak, red\",\"oak, red\",1,0.75\n"
            "3,\"oak, red\",'=ash,0,0.625\n");
}

TEST_F(CsvData, GivesPredictionsWithoutRoundingNoise) {
  request.test_file = dir.write("test.csv", "x,y,z\n1,3101.1,1700000001.25\n");
  const Dataset data = load("x,y,z\n1,-700,1700000000\n2,5000,1700000003\n", 1, 2, "cost");
  EXPECT_THAT(predictions_csv(data, std::vector{1.0F, 1.0F}),
              HasSubstr("\n2,5000,3101.1,1700000003,1700000001.25\n"));
}

TEST_F(CsvData, ThatDoesNotFitTheNetworkIsRefused) {
  const auto refusal_of = [&](std::string_view content, int inputs, int outputs) {
    return refusal([&] { load(content, inputs, outputs, "softmax"); });
  };
  EXPECT_THAT(refusal_of("a,b,y\n1,2,0\n3,4,1\n", 3, 2), HasSubstr("the network has 3 inputs"));
  EXPECT_THAT(refusal_of("a,y\n1,p\n2,q\n3,r\n", 1, 2),
              HasSubstr(":4: column 2 ('y'): 'r' is one class more"));
  EXPECT_THAT(refusal_of("a,y\n1,0\n2,0\n", 1, 2), HasSubstr("every row is of class '0'"));
  EXPECT_THAT(refusal_of("a,p,q\n1,0.5,0.5\n", 1, 2),
              HasSubstr(":2: for a softmax, one of 'p', 'q' must be 1"));
  EXPECT_THAT(refusal_of("a,y\n1e31,0\n", 1, 2), HasSubstr("beyond the limit"));
  request.target_columns = "2-3";
  EXPECT_THAT(refusal_of("a,p,q\n1,0,1\n", 1, 3), HasSubstr("it names 'p', 'q'"));
  request.target_columns = "p,2";
  EXPECT_THAT(refusal_of("a,p,q\n1,0,1\n", 1, 2), HasSubstr("names 'p' twice"));
  request.held_out = 20;
  EXPECT_THAT(refusal_of("a,y\n1,0\n", 1, 2), HasSubstr("--held-out"));
}

TEST_F(CsvData, IsLeftAsItIsWhenRaw) {
  request.raw = true;
  const Dataset data = load("x,y\n1000000.5,7\n0.1,-2\n", 1, 1, "cost");
  EXPECT_THAT(data.train.features, ElementsAre(1000000.5F, 0.1F));
  EXPECT_THAT(data.train.targets, ElementsAre(7, -2));
}

TEST_F(CsvData, TestFilesHaveTheTrainingTablesDecimalMarkUnlessTheyShowTheirOwn) {
  request.raw = true;
  const auto tested = [&](std::string_view train, std::string_view test) {
    request.test_file = dir.write("test.csv", test);
    return load(train, 1, 1, "cost").test.targets.at(0);
  };
  EXPECT_EQ(tested("x;y\n0,5;1.000\n", "x;y\n1;1.250\n"), 1250);
  EXPECT_EQ(tested("x;y\n0,5;1.000\n", "x\ty\n1\t1,250\n2\t7\n"), 1.25);
  EXPECT_EQ(tested("x,y\n0.5,1\n", "x,y\n1,\"1,250\"\n"), 1250);
  EXPECT_EQ(tested("x;y\n0,5;1.000\n", "x;y\n0.5;1.250\n"), 1.25);
  EXPECT_EQ(tested("x;y\n0,5;1.000\n", "x,y\n1,1.250\n"), 1.25);
}

TEST_F(CsvData, TestFilesDoNotChangeTheNumbersOfClasses) {
  request.test_file = dir.write("test.csv", "x,kind\n1,ash\n2,OAK\n");
  const Dataset data = load("x,kind\n1,elm\n2,oak\n", 1, 2, "softmax");
  EXPECT_THAT(data.train.labels, ElementsAre(0, 1));
  EXPECT_THAT(data.test.labels, ElementsAre(2, 1));
  EXPECT_THAT(data.warnings, ElementsAre(HasSubstr("training never saw: 'ash'")));
  EXPECT_THAT(predictions_csv(data, std::vector{0U, 1U}), HasSubstr("\n2,elm,ash,0\n3,oak,oak,1"));
}

TEST_F(CsvData, TargetsMayBeTheInputs) {
  request.raw = true;
  for (const char* targets : {"", "2-3"}) {
    request.target_columns = targets;
    const Dataset data = load("id,a,b\n1,3,4\n2,5,6\n", 2, 2, "cost");
    EXPECT_THAT(data.train.features, ElementsAre(3, 4, 5, 6));
    EXPECT_EQ(data.train.targets, data.train.features);
  }
  const Dataset partly = load("a,b,c\n1,3,4\n", 3, 2, "cost");
  EXPECT_THAT(partly.train.features, ElementsAre(1, 3, 4));
  EXPECT_THAT(partly.warnings, Contains(HasSubstr("'b', 'c' are inputs too")));
}

TEST_F(CsvData, IsNotScoredIfTheOutputsCannotBeItsClasses) {
  EXPECT_FALSE(load("x,kind\n1,elm\n2,oak\n", 1, 5, "cost").is_scored);
  EXPECT_TRUE(load("x,kind\n1,elm\n2,oak\n", 1, 4, "cost").is_scored);
  EXPECT_TRUE(load("x,kind\n1,elm\n2,oak\n", 1, 5, "softmax").is_scored);
}

TEST_F(CsvData, LeavesOutIgnoredColumnsWhateverTheyHold) {
  request.ignored_columns = "b";
  request.target_columns = "1";
  EXPECT_THAT(load("y,b,x\n1,n/a,4\n3,5,2\n", 1, 1, "cost").train.features, ElementsAre(1, -1));
}

}  // namespace
}  // namespace edgevp::formats
