#include <stb/stb_image_write.h>

#include "platform/formats/darknet/label_matcher.h"
#include "platform/formats/images/image.h"
#include "tests/platform/formats/fixture.h"

namespace edgevp::formats {
namespace {

/// A folder laid out as DarkneTZ's, with lists that were written on another computer.
class ImageLists : public Formats {
 protected:
  ImageLists() {
    dir.write(
        "tz/cfg/mnist.dataset",
        "classes = 3\r\ntrain = data/mnist/train.list # 60k\r\nvalid = data/mnist/valid.list\r\n"
        "labels = data/mnist/labels.list\r\nbackup = /root/backup\r\ntop = 2\r\n");
    dir.write("tz/data/mnist/labels.list", "c0\nc1\nc10\n");
    dir.write("tz/data/mnist/valid.list", "/home/ann/tz/data/mnist/images/v_0_c0.png\n");
    std::string list;
    uint8_t shade = 0;
    for (const char* name :
         {"t_0_c10.png", "t_1_c0.png", "t_2_c7.png", "t_3_C1.png", "c0_c1.png"}) {
      write_png(fmt::format("tz/data/mnist/images/{}", name), 4, 4,
                std::vector<uint8_t>(16, shade += 10));
      list += fmt::format("/home/ann/tz/data/mnist/images/{}\n", name);
    }
    dir.write("tz/data/mnist/train.list", list);
  }

  std::filesystem::path write_png(const std::string& name, int width, int height,
                                  const std::vector<uint8_t>& pixels) {
    std::filesystem::path path = dir.write(name, "");
    const int channels = static_cast<int>(pixels.size()) / width / height;
    stbi_write_png(path.c_str(), width, height, channels, pixels.data(), 0);
    return path;
  }

  static std::vector<uint8_t> fitted(const std::filesystem::path& path, plan::Shape input) {
    std::vector<uint8_t> pixels;
    ImageFitter(input).append(read_image(path), path.string(), pixels);
    return pixels;
  }

  Dataset load() { return load_dataset(request, network("height=2 width=2 channels=3", 3)); }

  DataRequest request{.source = dir / "tz/cfg/mnist.dataset"};
};

TEST_F(ImageLists, OfDarkneTzLoadAndSayWhatWasAssumed) {
  const Dataset data = load();
  EXPECT_THAT(data.train.labels, ElementsAre(2, 0, 1));
  ASSERT_EQ(data.train.pixels.size(), 3 * 12);
  EXPECT_THAT(std::vector(data.train.pixels.begin() + 24, data.train.pixels.end()),
              testing::Each(40));
  EXPECT_THAT(data.class_names, ElementsAre("c0", "c1", "c10"));
  EXPECT_THAT(
      data.notices,
      ElementsAre(HasSubstr("3 images found by the end of the listed path"),
                  HasSubstr("1 image given the longer of two labels"),
                  AllOf(HasSubstr("resized and centre-cropped 3 images (the first from 4x4)"),
                        HasSubstr("copied 3 grey images to 3 channels"))));
  EXPECT_THAT(data.warnings, ElementsAre(HasSubstr("1 image left out for matching no label"),
                                         HasSubstr("1 image left out for matching several labels"),
                                         HasSubstr("valid.list: 1 image missing"),
                                         HasSubstr("trained but not evaluated")));
  request.max_train = 0;
  EXPECT_THAT(refusal([&] { load(); }),
              AllOf(HasSubstr("no test samples"), HasSubstr("v_0_c0.png")));
}

TEST_F(ImageLists, HaveOneSizeHoweverFarTheyAreRead) {
  EXPECT_EQ(load().train.available, 5);
  request.max_train = 1;
  EXPECT_EQ(load().train.available, 5);
}

TEST_F(ImageLists, AreFoundUnderTheDataRoot) {
  std::filesystem::rename(dir / "tz/data/mnist/images", dir / "elsewhere");
  EXPECT_THAT(refusal([&] { load(); }),
              AllOf(HasSubstr("3 images missing"), HasSubstr("--data-root")));
  request.root = dir / "elsewhere";
  EXPECT_EQ(load().train.count, 3);
}

TEST_F(ImageLists, NeverServeATrainingImageForAMissingTestImageOfTheSameName) {
  std::filesystem::rename(dir / "tz/data/mnist/images", dir / "elsewhere");
  request.root = dir / "elsewhere";
  dir.write("tz/data/mnist/valid.list", "/home/ann/tz/data/mnist/test/t_1_c0.png\n");
  EXPECT_EQ(load().test.count, 0);
}

TEST_F(ImageLists, FromWindowsLoadAsFarAsNeeded) {
  dir.write("tz/data/mnist/train.list",
            "\ufeff\"C:\\Users\\Ann\\images\\t_1_c0.png\"\r\n\r\nimages/broken_c1.png\r\n");
  dir.write("tz/data/mnist/images/broken_c1.png", "\x89PNG\r\n");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("broken_c1.png is damaged"));
  request.max_train = 1;
  EXPECT_THAT(load().train.labels, ElementsAre(0));
}

TEST_F(ImageLists, WhoseLabelsDoNotFitAreRefused) {
  EXPECT_THAT(refusal([&] { load_dataset(request, network("inputs=16", 2)); }),
              HasSubstr("lists 3 labels, and the network has 2 outputs"));
  dir.write("tz/data/mnist/labels.list", "Digits\nc0\nc1\nc10\n");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("mnist.dataset:1: classes is '3', but"));
  dir.write("tz/data/mnist/labels.list", "c0\nc1\nc0\n");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("'c0' twice"));
  std::filesystem::remove(dir / "tz/data/mnist/labels.list");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("mnist.dataset:4: cannot find"));
}

TEST_F(ImageLists, ImagesBecomePlanarAndAreCroppedAboutTheirCentre) {
  const auto colour = write_png("rgba.png", 2, 1, {255, 0, 0, 9, 0, 0, 255, 9});
  EXPECT_THAT(fitted(colour, {3, 1, 2}), ElementsAre(255, 0, 0, 0, 0, 255));
  EXPECT_THAT(fitted(colour, {1, 1, 2}), ElementsAre(76, 29));
  const auto wide = write_png("wide.png", 4, 2, {1, 2, 3, 4, 5, 6, 7, 8});
  EXPECT_THAT(fitted(wide, {1, 2, 2}), ElementsAre(2, 3, 6, 7));
  EXPECT_THAT(refusal([&] { fitted(wide, {2, 2, 2}); }), HasSubstr("4x2x1 does not fit"));

  const std::vector<uint8_t> grey(8 * 8 * 3, 100);
  stbi_write_jpg((dir / "grey.jpg").c_str(), 8, 8, 3, grey.data(), 100);
  EXPECT_EQ(fitted(dir / "grey.jpg", {3, 8, 8}), grey);
}

TEST_F(ImageLists, AnImageThatIsCutOrClaimsAHugeSizeIsRefused) {
  std::string png = host::read_file(write_png("a.png", 4, 4, std::vector<uint8_t>(16)));
  EXPECT_THAT(refusal([&] { read_image(dir.write("a.png", png.substr(0, 45))); }),
              HasSubstr("truncated"));
  png[18] = png[22] = 0x40;  // The second lowest bytes of width and height.
  EXPECT_THAT(refusal([&] { read_image(dir.write("a.png", png)); }),
              HasSubstr("16388x16388 pixels"));
}

TEST(Labels, AreFoundInNamesAndFolders) {
  const LabelMatcher matcher({"cat", "bobcat", "1", "10", "ship"});
  const std::vector<std::pair<const char*, int>> cases = {
      {"/x/77_cat.png", 0},  {"/x/77_Bobcat.png", 1},    {"/x/2110_1.png", 2},
      {"/x/2110_10.png", 3}, {"/catalog/7_ship.png", 4}, {"/x/ship/1.png", 4},
      {"/x/myships.png", 4}, {"/x/ship/more/7.png", 4},  {"/catalog/7_dog.png", -1},
      {"/x/217.png", -1},    {"/x/cat_ship.png", -1}};
  for (const auto& [path, label] : cases) {
    const LabelMatcher::Match match = matcher.match(path);
    EXPECT_EQ(match.kind == LabelMatcher::Match::Kind::one ? static_cast<int>(match.label) : -1,
              label)
        << path;
  }
  EXPECT_EQ(LabelMatcher({"a", "A"}).match("7_A.png").label, 1);
}

}  // namespace
}  // namespace edgevp::formats
