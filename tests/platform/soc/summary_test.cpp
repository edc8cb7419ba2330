#include "platform/soc/summary.h"

#include <gmock/gmock.h>

#include "models/common/error.h"

namespace edgevp::soc {

TEST(Results, AbsentNullAndEmptyAreWrittenAsDeclaredAndReadBack) {
  const Json span = Json::parse(R"({"start":1.0,"end":2.0,"busy":0.5,"phase":"input","layer":3})");
  EXPECT_EQ(results::encode(results::decode<results::Span>(span)), span);

  const Json point = results::encode(results::Point{.flips = std::vector<std::string>{}});
  EXPECT_TRUE(point.at("speedup").is_null());
  EXPECT_EQ(point.at("flips"), Json::array());

  const auto loss = results::decode<results::Result>(Json::parse(R"({"loss":[1,null]})")).loss;
  EXPECT_THAT(loss, testing::Optional(testing::ElementsAre(1, testing::IsNan())));
}

TEST(Results, AValueOfTheWrongTypeIsRefusedByItsKey) {
  for (const char* text : {R"({"steps":-1})", R"({"steps":1e30})", R"({"steps":"two"})"}) {
    EXPECT_THAT([&] { results::decode<results::Result>(Json::parse(text)); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("at 'steps'")));
  }
}

TEST(Summary, EachViewSeesTheOthersChanges) {
  Summary summary;
  summary.record().layers = {{.type = "connected"}};
  summary.closing_remark("last");
  Json& mine = summary.device("mine");
  mine["sums"] = 7;
  (*summary.layer(0))["mine"] = "yes";
  summary.remark("first");
  summary.record().layers[0].forward_seconds = 2;
  summary.record().devices["mine"].transactions = 3;
  summary.result()["batch"] = 8;

  EXPECT_EQ(summary.record().batch, 8);
  EXPECT_EQ(summary.layer(1), nullptr);
  const Json& result = summary.result();
  EXPECT_EQ(result["remarks"], Json({"first", "last"}));
  EXPECT_EQ(result["devices"]["mine"]["sums"], 7);
  EXPECT_EQ(result["devices"]["mine"]["transactions"], 3);
  EXPECT_EQ(result["layers"][0]["mine"], "yes");
  EXPECT_EQ(result["layers"][0]["forward_seconds"], 2);
}

}  // namespace edgevp::soc
