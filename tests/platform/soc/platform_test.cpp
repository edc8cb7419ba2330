#include "platform/soc/platform.h"

#include <gmock/gmock.h>

#include "models/common/error.h"
#include "tests/support/files.h"

namespace edgevp::soc {
namespace {

using testing::HasSubstr;

std::string refusal_of(const PlatformChoice& choice) {
  try {
    const Platform platform(choice);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace

TEST(Platform, EveryDefaultReadsBackAndKeepsItsTrust) {
  const Platform defaults;
  PlatformChoice choice;
  for (const Parameter& parameter : defaults.parameters().all()) {
    choice.settings.push_back(parameter.key + '=' + parameter.get());
  }
  const Platform repeated(choice);
  for (const Parameter& parameter : defaults.parameters().all()) {
    const Parameter& other = repeated.parameters().at(parameter.key);
    EXPECT_EQ(other.get(), parameter.get()) << parameter.key;
    EXPECT_EQ(other.about.trust, parameter.about.trust) << parameter.key;
  }
}

TEST(Platform, WhatIsPublishedOrFittedNamesASourceThatWasOpened) {
  const std::string rpi3 = test::source_file("platform/boards/rpi3.toml");
  for (const std::string& board : {PlatformChoice{}.name, rpi3}) {
    const Platform platform({.name = board});
    for (const Parameter& parameter : platform.parameters().all()) {
      const About& about = parameter.about;
      if (about.trust == Trust::published || about.trust == Trust::fitted) {
        EXPECT_NE(about.source, "") << parameter.key;
        EXPECT_THAT(about.source, testing::Not(HasSubstr("from memory"))) << parameter.key;
      }
    }
  }
  EXPECT_EQ(Platform({.name = rpi3}).parameters().at("dram.latency").about.trust, Trust::fitted);
}

TEST(Platform, SetOverridesAFileWhichOverridesItsBase) {
  const test::TempDir folder;
  folder.write("base.toml", "[dram]\nsize = \"2GiB\"\nlatency = \"1us\"\n[bus]\nwidth = 32\n");
  const Platform platform(
      {folder.write(
           "mine.toml",
           "\xEF\xBB\xBF"
           "format = 1\r\nbase = \"base.toml\"\r\n[DRAM] # ours\r\n"
           "latency = { value = \"120 ns\", trust = \"published\", source = \"a book\" }\r\n"),
       {"bus.width=8"}});
  EXPECT_EQ(platform.parameters().at("dram.size").get(), "2GiB");
  EXPECT_EQ(platform.parameters().at("dram.latency").get(), "120ns");
  EXPECT_EQ(platform.parameters().at("dram.latency").about.source, "a book");
  EXPECT_EQ(platform.parameters().at("bus.width").number(), 8);
  EXPECT_EQ(platform.parameters().at("bus.width").about.trust, Trust::user);
}

TEST(Platform, RefusalsNameTheParameterAndTheRule) {
  EXPECT_THAT(refusal_of({.settings = {"dram.latncy=1ns"}}),
              HasSubstr("nearest is 'dram.latency'"));
  EXPECT_THAT(refusal_of({.settings = {"bus.clock=0Hz"}}),
              HasSubstr("bus.clock: 0Hz is out of range"));
  EXPECT_THAT(refusal_of({.settings = {"dram.latency=100"}}), HasSubstr("units ps, ns"));
  EXPECT_THAT(refusal_of({.settings = {"bus.width=8.5"}}), HasSubstr("not a whole number"));
  EXPECT_THAT(refusal_of({.settings = {"dram.size"}}), HasSubstr("KEY=VALUE"));
  EXPECT_THAT(refusal_of({.name = "zynq"}), HasSubstr("zynqmp"));
}

TEST(Platform, RefusalsOfAFileNameTheLine) {
  const test::TempDir folder;
  EXPECT_THAT(refusal_of({folder.write("a.toml", "[dram]\n\nsise = 1\n")}),
              HasSubstr("a.toml:3: "));
  EXPECT_THAT(refusal_of({folder.write("b.toml", "[dram]\nsize = 1GiB\n")}),
              HasSubstr("b.toml:2: "));
  EXPECT_THAT(refusal_of({folder.write("c.toml", "format = 2\n")}), HasSubstr("format = 1"));
  EXPECT_THAT(refusal_of({folder.write("d.toml", "base = \"d.toml\"\n")}), HasSubstr("'base'"));
  EXPECT_THAT(refusal_of({folder.write("e.toml", "")}), HasSubstr("e.toml is empty"));
}

}  // namespace edgevp::soc
