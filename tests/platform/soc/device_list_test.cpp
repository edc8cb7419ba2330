#include "platform/soc/device_list.h"

#include <gmock/gmock.h>

#include "models/common/error.h"
#include "platform/soc/board.h"

namespace edgevp::soc {
namespace {

/// A kind of device that a board may have any number of.
class Scratchpad final : public Subsystem {
 public:
  void declare(Parameters& parameters) override {
    parameters.size(instance_name() + ".size", config_.size, setting("Its size"), {4096, 65536});
    parameters.count(instance_name() + ".slot", slot_, setting("Its place on the bus"), {0, 15});
  }

  void attach(Board& board) override {
    auto& ram = board.add<memory::Memory>(instance_name().c_str(), config_);
    board.map(instance_name(), {0x0D00'0000 + slot_ * abi::kMiB, config_.size}, ram.socket);
  }

 private:
  memory::Config config_{.size = 4096};
  unsigned slot_ = 0;
};

}  // namespace

TEST(DeviceList, InstancesOfOneKindHaveTheirOwnParametersAndModels) {
  DeviceList devices = DeviceList::of_this_program();
  devices.add<Scratchpad>("left");
  devices.add<Scratchpad>("right");
  const Platform platform({.settings = {"right.slot=1", "right.size=8KiB"}}, devices);
  const Board board(platform, {});

  EXPECT_EQ(board.find<memory::Memory>("left")->bytes().size(), 4096);
  EXPECT_EQ(board.find<memory::Memory>("right")->bytes().size(), 8192);
  EXPECT_EQ(platform.device("right")->instance_name(), "right");
  EXPECT_EQ(platform.device("middle"), nullptr);
}

TEST(DeviceList, ATakenNameIsRefusedUnlessItIsReplaced) {
  DeviceList devices = DeviceList::of_this_program();
  EXPECT_THAT([&] { devices.add<Scratchpad>("uart"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("named 'uart'")));

  devices.replace("uart", [] { return std::make_unique<Scratchpad>(); });
  EXPECT_THAT([&] { devices.replace("uart", std::make_unique<Scratchpad>); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("the place of 'uart'")));
  const Platform platform({}, devices);
  EXPECT_EQ(platform.parameters().at("uart.size").get(), "4KiB");
  EXPECT_THROW(platform.parameters().at("uart.latency"), InputError);
}

}  // namespace edgevp::soc
