#include "platform/debug/call_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <span>

namespace edgevp::debug {
namespace {

/// The cost of each node with all below it.
std::vector<Cost> subtree_costs(const std::vector<CallTree::Node>& nodes) {
  std::vector<Cost> totals(nodes.size());
  for (std::size_t index = nodes.size(); index-- > kWorlds;) {
    totals[index] += nodes[index].own;
    totals[nodes[index].parent] += totals[index];
  }
  return totals;
}

/// Both formats have a record a line, and one separates frames with semicolons.
std::string frame_name(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter < ' ' || letter == ';'; }, '_');
  return name;
}

}  // namespace

std::string_view name(World world) {
  constexpr std::array<std::string_view, kWorlds> kNames = {"normal", "secure", "el3"};
  return kNames.at(static_cast<std::size_t>(world));
}

void CallTree::add(const CallTree& other) {
  std::map<std::pair<World, std::string>, std::uint32_t> function_numbers;
  for (std::uint32_t index = kWorlds; index < functions.size(); ++index) {
    function_numbers[{functions[index].world, functions[index].name}] = index;
  }
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> node_numbers;
  for (std::uint32_t index = kWorlds; index < nodes.size(); ++index) {
    node_numbers[{nodes[index].parent, nodes[index].function}] = index;
  }

  std::vector<std::uint32_t> ours(kWorlds);  // For each of the other's nodes.
  std::iota(ours.begin(), ours.end(), 0);
  for (const Node& node : std::span(other.nodes).subspan(kWorlds)) {
    const Function& theirs = other.functions[node.function];
    const std::uint32_t function =
        function_numbers.try_emplace({theirs.world, theirs.name}, functions.size()).first->second;
    if (function == functions.size()) {
      functions.push_back(theirs);
    }
    const std::uint32_t parent = ours[node.parent];
    ours.push_back(node_numbers.try_emplace({parent, function}, nodes.size()).first->second);
    if (ours.back() == nodes.size()) {
      nodes.push_back({.function = function, .parent = parent});
    }
    nodes[ours.back()].calls += node.calls;
    nodes[ours.back()].own += node.own;
  }
}

std::vector<CallTree::FunctionCost> CallTree::by_function() const {
  std::vector<FunctionCost> costs;
  costs.reserve(functions.size());
  for (const Function& function : functions) {
    costs.push_back({function});
  }
  const std::vector<Cost> totals = subtree_costs(nodes);
  for (std::size_t index = kWorlds; index < nodes.size(); ++index) {
    FunctionCost& cost = costs[nodes[index].function];
    cost.calls += nodes[index].calls;
    cost.own += nodes[index].own;
    cost.total += totals[index];
  }
  std::erase_if(costs, [](const FunctionCost& cost) { return cost.total.cycles == 0; });
  std::ranges::stable_sort(costs, std::greater{},
                           [](const FunctionCost& cost) { return cost.own.cycles; });
  return costs;
}

std::string CallTree::folded_stacks() const {
  std::vector<std::string> paths(nodes.size());
  std::string text;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const Node& node = nodes[index];
    paths[index] = index < kWorlds ? "" : paths[node.parent] + ';';
    paths[index] += frame_name(functions[node.function].name);
    if (node.own.cycles != 0) {
      text += fmt::format("{} {}\n", paths[index], node.own.cycles);
    }
  }
  return text;
}

std::string CallTree::callgrind() const {
  struct Edge {
    std::uint64_t calls = 0;
    Cost cost;
  };
  std::vector<Cost> own(functions.size());
  std::vector<std::map<std::uint32_t, Edge>> callees(functions.size());
  const std::vector<Cost> totals = subtree_costs(nodes);
  Cost all;
  for (std::size_t index = kWorlds; index < nodes.size(); ++index) {
    const Node& node = nodes[index];
    all += node.own;
    own[node.function] += node.own;
    Edge& edge = callees[nodes[node.parent].function][node.function];
    edge.calls += std::max<std::uint64_t>(node.calls, 1);
    edge.cost += totals[index];
  }

  // The world stands in the place of the source file, which keeps equal names apart.
  const auto reference = [this](std::uint32_t function) {
    return fmt::format("({}) {}", function + 1, frame_name(functions[function].name));
  };
  std::string text = fmt::format(
      "# callgrind format\nversion: 1\ncreator: edgevp\nevents: Cycles Instructions\n"
      "summary: {} {}\n",
      all.cycles, all.instructions);
  for (std::uint32_t function = kWorlds; function < functions.size(); ++function) {
    text += fmt::format("\nfl={}\nfn={}\n0 {} {}\n", name(functions[function].world),
                        reference(function), own[function].cycles, own[function].instructions);
    for (const auto& [callee, edge] : callees[function]) {
      text += fmt::format("cfn={}\ncalls={} 0\n0 {} {}\n", reference(callee), edge.calls,
                          edge.cost.cycles, edge.cost.instructions);
    }
  }
  return text;
}

}  // namespace edgevp::debug
