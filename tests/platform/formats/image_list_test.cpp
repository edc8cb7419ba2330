#include <endian.h>
#include <stb/stb_image_write.h>

#include "platform/formats/darknet/label_matcher.h"
#include "platform/formats/images/image.h"
#include "tests/platform/formats/fixture.h"

namespace edgevp::formats {
namespace {

using namespace std::string_literals;

std::string big_endian(uint32_t value) {
  value = htobe32(value);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string png_chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  return big_endian(data.size()) + body +
         big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

/// A grey image of rows that each start with their filter's byte.
std::string grey_png(int width, int height, char bits, const std::string& rows,
                     const std::string& chunks = "") {
  std::string packed(100, 0);
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(rows.data()), rows.size());
  return "\x89PNG\r\n\x1a\n" +
         png_chunk("IHDR", big_endian(width) + big_endian(height) + bits + "\0\0\0\0"s) + chunks +
         png_chunk("IDAT", packed.substr(0, size)) + png_chunk("IEND", "");
}

/// TIFF's header, and a directory that holds only tag 0x112.
std::string exif_orientation(char value) {
  return "II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0"s + value + "\0\0\0\0\0\0\0"s;
}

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

  static Notices losses(const std::filesystem::path& path, plan::Shape input) {
    std::vector<uint8_t> pixels;
    ImageFitter fitter(input);
    fitter.append(read_image(path), path.string(), pixels);
    Notices warnings;
    fitter.report_losses(warnings);
    return warnings;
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

TEST_F(ImageLists, ImagesAreTurnedAsTheirExifOrientationSays) {
  // By the standard's table of the sides on which row 0 and column 0 lie.
  const std::array upright = {"abcdef", "cbafed", "fedcba", "defabc",
                              "adbecf", "daebfc", "fcebda", "cfbead"};
  for (char value = 1; value <= 8; ++value) {
    const Image image = read_image(dir.write(
        "a.png", grey_png(3, 2, 8, "\0abc\0def"s, png_chunk("eXIf", exif_orientation(value)))));
    EXPECT_EQ(std::string(image.pixels.begin(), image.pixels.end()), upright.at(value - 1));
    EXPECT_EQ(image.shape.width, value <= 4 ? 3 : 2);
  }

  stbi_write_jpg((dir / "a.jpg").c_str(), 16, 8, 1, std::vector<uint8_t>(128).data(), 100);
  const std::string xmp = "\xff\xe1\0\x0ahttp://n"s;
  const std::string exif = "\xff\xe1\0\x22"s + "Exif\0\0"s + exif_orientation(6);
  EXPECT_EQ(read_image(dir.write("b.jpg", host::read_file(dir / "a.jpg").insert(2, xmp + exif)))
                .shape.width,
            8);
}

TEST_F(ImageLists, AlphaIsAChannelOrItsLossIsSaid) {
  const auto rgba = write_png("rgba.png", 2, 1, {1, 2, 3, 4, 5, 6, 7, 8});
  EXPECT_THAT(fitted(rgba, {4, 1, 2}), ElementsAre(1, 5, 2, 6, 3, 7, 4, 8));
  EXPECT_THAT(losses(rgba, {4, 1, 2}), IsEmpty());
  EXPECT_THAT(losses(rgba, {3, 1, 2}), ElementsAre(HasSubstr("1 image lost transparency")));
  EXPECT_THAT(refusal([&] { fitted(rgba, {5, 1, 2}); }), HasSubstr("2x1x4 does not fit"));
  EXPECT_THAT(losses(write_png("opaque.png", 2, 1, {1, 255, 2, 255}), {1, 1, 2}), IsEmpty());
  const auto keyed = dir.write("keyed.png", grey_png(2, 1, 8, "\0ab"s, png_chunk("tRNS", "\0a"s)));
  EXPECT_THAT(fitted(keyed, {2, 1, 2}), ElementsAre('a', 'b', 0, 255));
}

TEST_F(ImageLists, DepthThatIsLostIsSaid) {
  const auto deep = dir.write("deep.png", grey_png(2, 1, 16, "\0\0\xff\x0f\xff"s));
  EXPECT_THAT(fitted(deep, {1, 1, 2}), ElementsAre(0, 15));
  EXPECT_THAT(losses(deep, {1, 1, 2}), ElementsAre(HasSubstr("4095, becomes 15 of 255")));
  EXPECT_THAT(losses(dir.write("wide.png", grey_png(2, 1, 16, "\0aabb"s)), {1, 1, 2}), IsEmpty());
}

TEST_F(ImageLists, WarnOfDisputedLabelsAndEmptyClasses) {
  dir.write("tz/data/mnist/labels.list", "rain\nsun\nfog\n");
  std::string list;
  for (const char* name : {"rain/day1/train_0.png", "sun/day1/train_1.png", "sun/2_rain.png"}) {
    list += write_png(name, 2, 2, {1, 2, 3, 4}).string() + "\n";
  }
  dir.write("tz/data/mnist/train.list", list);
  request.max_test = 0;
  const Dataset data = load();
  EXPECT_THAT(data.train.labels, ElementsAre(0, 1, 1));
  EXPECT_THAT(data.warnings, ElementsAre(HasSubstr("2 images whose folder and name disagree"),
                                         HasSubstr("no training samples of 1 class: 'fog'")));
}

TEST_F(ImageLists, KeepTheClassNumbersOfTheWeights) {
  const Prior prior{.weights = "w", .meaning = load().meaning};
  dir.write("tz/data/mnist/labels.list", "c10\nc7\nc0\n");
  dir.write("tz/data/mnist/valid.list",
            "images/t_0_c10.png\nimages/t_1_c0.png\nimages/t_2_c7.png\n");
  request.max_train = 0;
  const Dataset data = load_dataset(request, network("inputs=16", 3), prior);
  EXPECT_THAT(data.test.labels, ElementsAre(2, 0, 3));
  EXPECT_THAT(data.warnings, Contains(HasSubstr("training never saw: 'c7'")));
}

TEST_F(ImageLists, NeedNoLabelsForAnAutoencoder) {
  dir.write("tz/cfg/mnist.dataset", "train = data/mnist/train.list\n");
  EXPECT_EQ(load_dataset(request, network("inputs=16", 16, "cost")).train.targets.size(), 5 * 16);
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
  EXPECT_EQ(matcher.match("/cat/x/myships.png", 3).label, 4);
  EXPECT_EQ(matcher.match("/cat/x/myships.png", 3).rival, 0);
  EXPECT_EQ(matcher.match("/cat/x/7_ship.png", 3).rival, std::nullopt);
  EXPECT_EQ(matcher.match("/x/10/1.png").rival, std::nullopt);
  EXPECT_EQ(LabelMatcher({"a", "A"}).match("7_A.png").label, 1);
}

}  // namespace
}  // namespace edgevp::formats
