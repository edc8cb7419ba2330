#pragma once

#include "current/platform/explore/answers.h"

namespace edgevp::explore {

inline void add_answers(Json& result, const std::vector<Point>& ranked,
                        const std::vector<Axis>& axes, const Workload& workload) {
  Json answers = results::encode(answers_of(ranked, axes, workload));
  for (const char* key : {"inference", "simulations", "reused"}) {
    answers.erase(key);
  }
  result.update(answers);
}

}  // namespace edgevp::explore
