#include <fmt/format.h>

#include <fstream>

#include "platform/formats/data_sources.h"
#include "sw/plan/parameters.h"
#include "tests/platform/formats/fixture.h"

namespace edgevp::formats {
namespace {

constexpr const char* kDebianCfgFolder = "/usr/share/darknet/cfg";

const std::string kCleanCfg = R"([net]
batch=32
subdivisions=2
height=7
width=9
channels=2
learning_rate=0.25
policy=steps
steps=10,20
scales=0.5,0.125
[conv]
filters=4
size=3
pad=1
activation=leaky
[maxpool]
stride=2
[connected]
output=3
[cost]
type=SMOOTH
)";

using CfgFiles = Formats;

void expect_clean_network(const plan::Network& network) {
  EXPECT_EQ(network.batch, 16);
  EXPECT_EQ(network.schedule.learning_rate, 0.25F);
  EXPECT_EQ(network.schedule.step_count, 2);
  EXPECT_EQ(network.schedule.steps[1], 20);
  EXPECT_EQ(network.schedule.scales[1], 0.125F);
  ASSERT_EQ(network.layer_count, 4);
  EXPECT_EQ(network.layers[0].activation, plan::Activation::leaky);
  EXPECT_EQ(to_string(network.layers[1].output), "5x4x4");
  EXPECT_EQ(network.layers[2].activation, plan::Activation::logistic);
  EXPECT_EQ(network.layers[3].cost, plan::CostKind::smooth);
}

TEST_F(CfgFiles, SayWhenSubdivisionsShrinkTheBatch) {
  Notices said;
  read_cfg(dir.write("odd.cfg", replaced(kCleanCfg, "subdivisions=2", "subdivisions=5")), said);
  EXPECT_THAT(said, testing::ElementsAre(testing::HasSubstr("a step takes 30")));
}

TEST_F(CfgFiles, GiveTheSameNetworkHoweverTheyAreSaved) {
  std::string upper = kCleanCfg;
  std::ranges::transform(upper, upper.begin(), ::toupper);
  const std::string decimal_commas = replaced(replaced(kCleanCfg, ",", ";"), ".", ",");
  for (const std::string& text :
       {kCleanCfg, upper, decimal_commas, "\ufeff" + replaced(kCleanCfg, "\n", "\r\n\r\n"),
        replaced(kCleanCfg, "\n", " # why = [not]\n"), replaced(kCleanCfg, "\n", "#why\n"),
        replaced(kCleanCfg, "\n", "; why\n"), replaced(kCleanCfg, "=", "\t= "),
        replaced(kCleanCfg, "=leaky", "=\"leaky\"")}) {
    SCOPED_TRACE(text);
    expect_clean_network(cfg(text).network);
    EXPECT_THAT(notices, IsEmpty());
  }
}

TEST_F(CfgFiles, GetANoticeForWhatIsSkipped) {
  expect_clean_network(
      cfg("My network\n" +
          replaced(kCleanCfg, "height", "batch=8\nhue=.1\nangle=7\nauthor=me\nheight") + "dot=1")
          .network);
  EXPECT_THAT(notices, ElementsAre(HasSubstr(":1: skipped 'My network'"),
                                   HasSubstr(":5: 'batch' is set again"),
                                   HasSubstr(":8: [net] has no key 'author'"),
                                   HasSubstr("are ignored: hue, angle, dot")));
}

TEST_F(CfgFiles, AreRefusedWithLineAndCause) {
  const std::vector<std::array<const char*, 3>> cases = {
      {"[net]\n", "", "net.cfg:1: a cfg file starts with a [net]"},
      {"batch=32", "batch=3x", ":2: batch must be a whole number"},
      {"batch=32", "batch=1,024", ":2: batch '1,024' is ambiguous"},
      {"batch=32", "batch=1", ":3: subdivisions must be from 1"},
      {"height=7\n", "", ":1: the network needs height"},
      {"=0.25", "=1e39", ":7: learning_rate must be a number"},
      {"=0.25", "=-1", ":7: learning_rate must not be negative"},
      {"0.5,0.125", "0,5,0,125", ":10: policy steps needs one scale for each step"},
      {"filters", "fliters", ":12: [conv] has no key 'fliters'; did you mean 'filters'?"},
      {"size=3", "size 3", ":13: expected key=value"},
      {"pad=1", "pad=true", ":14: pad must be 0 or 1"},
      {"pad=1", "xnor=1", ":14: edgevp does not support XNOR"},
      {"leaky", "leeky", "did you mean 'leaky'?"},
      {"[maxpool]", "[maxpol]", "did you mean 'maxpool'?"},
      {"[maxpool]", "[maxpool", ":16: expected a heading"},
      {"[maxpool]", "[yolo]", ":16: edgevp does not support object detection"},
      {"[maxpool]\nstride=2", "[route]\nlayers=1", ":17: layers=1 is not a layer before layer 1"},
      {"[connected]\noutput=3", "[route]\nlayers=0,1", ":19: layer 1 has another width or height"},
      {"[connected]\noutput=3", "[scale_channels]\nfrom=0",
       ":19: the layer before must give 1x1x4"},
      {"stride=2", "stride=0", ":16: layer 1 (maxpool, input 9x7x4): size and stride"},
      {"output=3", "output=2000000000", ":18: layer 2"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT(refusal([&] { cfg(replaced(kCleanCfg, each[0], each[1])); }), HasSubstr(each[2]));
  }
}

/// The clean file with `lines` at the start of a section, which is added if it has none.
std::string with_lines(const std::string& heading, const std::string& lines) {
  const std::string added = heading + '\n' + lines + '\n';
  return kCleanCfg.find(heading) == std::string::npos ? kCleanCfg + added
                                                      : replaced(kCleanCfg, heading, added);
}

// The keys are those of the parsers of Darknet and of AlexeyAB's and hank-ai's forks.
TEST_F(CfgFiles, AreRefusedForAKeyThatWouldChangeTheNetwork) {
  const std::pair<const char*, const char*> keys_of_sections[] = {
      {"[net]",
       "adversarial_lr attention clip contrastive ema_alpha label_smooth_eps track "
       "try_fix_nan unsupervised weights_reject_freq"},
      {"[conv]",
       "antialiasing assisted_excitation bin_output binary cbn coordconv grad_centr reverse rotate "
       "stretch stretch_sway sway xnor"},
      {"[connected]", "burnin_update clip numload onlyforward smooth train_only_bn truth"},
      {"[maxpool]", "antialiasing maxpool_depth maxpool_zero_nonmax"},
      {"[dropout]", "dropblock"},
      {"[softmax]", "spatial"},
      {"[cost]", "ratio thresh"}};
  for (const auto& each : keys_of_sections) {
    for (const std::string_view word : split(each.second, " ")) {
      const std::string key(word);
      EXPECT_THAT(refusal([&] { cfg(with_lines(each.first, key + "=1")); }),
                  HasSubstr("(" + key + " is '1')"));
      cfg(with_lines(each.first, key + "=0.0"));
      EXPECT_THAT(notices, testing::Not(testing::Contains(HasSubstr(key))));
    }
  }
  for (const char* line : {"activation=normalize_channels", "batch_normalize=2", "share_index=0"}) {
    EXPECT_THAT(refusal([&] { cfg(with_lines("[conv]", line)); }), HasSubstr("does not support"));
  }
}

TEST_F(CfgFiles, OfTheForksOpenIfTheirKeysChangeNothingOrAreImplemented) {
  expect_clean_network(cfg(with_lines("[net]", "loss_scale=128\nsgdr_cycle=9")).network);
  EXPECT_THAT(notices, ElementsAre(HasSubstr("are ignored: loss_scale, sgdr_cycle")));
  EXPECT_EQ(cfg(replaced(kCleanCfg, "=10,", "=-1,")).network.schedule.steps[0], 0);
  EXPECT_EQ(cfg(with_lines("[conv]", "stride_x=2\nstride_y=2")).network.layers[0].stride, 2);
  EXPECT_EQ(cfg(with_lines("[conv]", "dont_update=1")).network.layers[0].frozen, plan::kAllFrozen);

  const auto first_layer = [&](const char* lines) {
    return cfg(with_lines("[conv]", lines)).network.layers[0];
  };
  EXPECT_EQ(to_string(first_layer("stride_x=2").output), "5x7x4");
  EXPECT_EQ(first_layer("dilation=2").output, first_layer("").output);
  EXPECT_EQ(first_layer("dilation=2").window.rows.reach(), 5);
  EXPECT_EQ(first_layer("activation=gelu").activation, plan::Activation::gelu_tanh);
  EXPECT_EQ(first_layer("activation=relu6").beta, 6);
  const plan::Schedule adam = cfg(with_lines("[net]", "adam=1\nB1=0.8")).network.schedule;
  EXPECT_EQ(adam.optimizer, plan::Optimizer::adam);
  EXPECT_EQ(adam.momentum, 0.8F);
}

TEST_F(CfgFiles, GetANoticeWhereTheForksDiffer) {
  const std::vector<std::array<const char*, 3>> cases = {
      {"[conv]", "batch_normalize=1", ":12: batch normalisation divides by"},
      {"[dropout]", "", "hank-ai's is 0.2"},
      {"[conv]", "stopbackward=5\nlearning_rate=0", "thaws the layers"},
      {"[conv]", "dont_update=5", "thaws it"},
      {"[maxpool]", "stopbackward=1", "still decay"},
  };
  for (const auto& [heading, lines, notice] : cases) {
    notices.clear();
    cfg(with_lines(heading, lines));
    EXPECT_THAT(notices, ElementsAre(HasSubstr(notice)));
  }
}

TEST_F(CfgFiles, OfTheExampleHaveLeNetsParameters) {
  const Cfg lenet = read_cfg(test::source_file("examples/lenet.cfg"), notices);
  EXPECT_EQ(plan::parameter_count(lenet.network), 51'902);
  EXPECT_THAT(notices, IsEmpty());
}

/// The line that darknet_loader prints for the same network.
std::string shapes_line(const plan::Network& network) {
  std::string line = fmt::format("batch {}", network.batch);
  for (const plan::Layer& layer : network.used_layers()) {
    line += fmt::format(" {}", layer.output.size());
    if (layer.kind != plan::LayerKind::softmax && layer.kind != plan::LayerKind::cost) {
      line += "=" + to_string(layer.output);
    }
  }
  return line + "\n";
}

/// Checks that a message names a lacking feature, and a line that asks for it.
void expect_lacking_feature(const std::string& message, const std::filesystem::path& path) {
  ASSERT_THAT(message, HasSubstr("edgevp does not support"));
  std::ifstream file(path);
  std::string line;
  for (int number = std::stoi(message.substr(path.string().size() + 1)); number > 0; --number) {
    std::getline(file, line);
  }
  EXPECT_THAT(message, HasSubstr(fmt::format("({}", split(line, "=")[0])));
}

TEST_F(CfgFiles, OfDebianHaveLibdarknetsShapesOrNameTheLackingFeature) {
  std::vector<std::string> arguments = {"shapes"};
  std::string ours;
  int accepted = 0;
  for (const std::filesystem::path& path : list_folder(kDebianCfgFolder)) {
    if (path.extension() != ".cfg") {
      continue;
    }
    try {
      const Cfg debians = read_cfg(path, notices);
      ++accepted;
      // libdarknet draws every weight, which takes seconds for the largest.
      if (plan::parameter_count(debians.network) < 26'000'000) {
        ours += shapes_line(debians.network);
        arguments.push_back(path);
      }
    } catch (const InputError& error) {
      expect_lacking_feature(error.what(), path);
    }
  }
  EXPECT_GE(accepted, 26);
  EXPECT_GE(arguments.size(), 1 + 13);
  EXPECT_EQ(ours, run_darknet(arguments));
}

}  // namespace
}  // namespace edgevp::formats
