#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace edgevp::debug {

/// Code of each of these has a call stack of its own.
enum class World : std::uint8_t { normal, secure, el3 };
inline constexpr std::size_t kWorlds = 3;

std::string_view name(World world);

struct Cost {
  std::uint64_t cycles = 0;
  std::uint64_t instructions = 0;

  Cost& operator+=(const Cost& other) {
    cycles += other.cycles;
    instructions += other.instructions;
    return *this;
  }
};

/// Where the core's time went, by call path. No function is twice on one path: recursion is folded
/// into its outermost call.
struct CallTree {
  struct Function {
    std::string name;
    World world;
  };

  struct Node {
    std::uint32_t function = 0;
    std::uint32_t parent = 0;  ///< An earlier node.
    std::uint64_t calls = 0;
    Cost own;
  };

  struct FunctionCost : Function {
    std::uint64_t calls = 0;
    Cost own;
    Cost total;  ///< With all that it called.
  };

  /// The first `kWorlds` of each stand for the worlds, and are the roots.
  std::vector<Function> functions;
  std::vector<Node> nodes;

  /// Adds another core's costs to the same paths of this tree.
  void add(const CallTree& other);

  /// Every function that took time, the dearest first.
  std::vector<FunctionCost> by_function() const;
  /// A line for each path, with its cycles: the input of flame graph tools.
  std::string folded_stacks() const;
  /// For KCachegrind and callgrind_annotate.
  std::string callgrind() const;
};

}  // namespace edgevp::debug
