#pragma once

#include "platform/devices/pim/results.h"
#include "platform/report/markup.h"

namespace edgevp::report {

Markup match_cards(const results::Match& match);

}  // namespace edgevp::report
