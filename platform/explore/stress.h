#pragma once

#include <string>
#include <vector>

#include "platform/explore/laboratory.h"
#include "platform/soc/parameters.h"

namespace edgevp::explore {

/// KEY=VALUE with the value halved or doubled, whichever makes the board `faster` or slower.
std::string turned(const soc::Parameter& parameter, bool faster);

/// Tests the verdicts on up to `count` ranked points (the leaders, then the closest calls against
/// all-cpu) and fills their `flips`.
///
/// Each is simulated twice more, with every assumed parameter that the user left alone halved or
/// doubled: once all in favour of the accelerators and the secure world, once all in favour of the
/// core and its memory. The verdicts are "faster than all-cpu" and "the best".
void stress_verdicts(std::vector<Point>& ranked, std::size_t count, Laboratory& laboratory);

}  // namespace edgevp::explore
