#include "platform/explore/best_trace.h"

#include <utility>

namespace edgevp::explore {

void trace_best_point(std::vector<std::string> point_command,
                      const std::vector<std::string>& sweep_command,
                      const std::filesystem::path& out) {
  // Each of the options takes a value, after '=' or as the next word.
  bool is_value = false;
  for (const std::string& word : sweep_command) {
    const bool is_option = word.starts_with("--trace");
    if (is_option || is_value) {
      point_command.push_back(word);
    }
    is_value = is_option && word.find('=') == std::string::npos;
  }
  trace_best_point(std::move(point_command), jobs::SimulationOptions{}, out);
}

}  // namespace edgevp::explore
