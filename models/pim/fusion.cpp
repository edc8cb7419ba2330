#include "models/pim/fusion.h"

#include <algorithm>
#include <vector>

#include "models/pim/costs.h"
#include "models/pim/operand_facts.h"

namespace edgevp::pim {
namespace {

/// A basic block, with the values that flow between its instructions.
class Block {
 public:
  Block(std::span<Instruction> code, std::span<const OperandFacts> facts)
      : code_(code), facts_(facts), operands_(code.size()), users_(code.size()) {
    std::vector<Value> held(reg::kCount);
    for (int number = 0; number < reg::kCount; ++number) {
      held[number] = -1 - number;
    }
    for (size_t index = 0; index < code.size(); ++index) {
      operands_[index] = {held[code[index].rs1], held[code[index].rs2]};
      for (const Value value : {operands_[index].first, operands_[index].second}) {
        if (value >= 0) {
          users_[value].push_back(index);
        }
      }
      held[code[index].rd] = Value(index);
    }
  }

  void fuse() {
    for (size_t index = 0; index < code_.size(); ++index) {
      if (code_[index].is_high_multiply()) {
        fuse_wide_product(index);
      }
    }
    for (size_t index = 0; index < code_.size(); ++index) {
      Instruction& instruction = code_[index];
      if (instruction.op == Op::mul) {
        price_product(index);
      } else if (instruction.is_division()) {
        instruction.slots = argument_moves(index);
      } else if (instruction.op == Op::sltu) {
        fuse_carry(index);
      } else if (instruction.op == Op::lw || instruction.op == Op::sw) {
        fuse_double_word(index);
      } else if (instruction.op == Op::bltu || instruction.op == Op::bgeu) {
        instruction.slots = is_carry(operands_[index]) ? costs::kBranchOnCarry : 1;
      } else if (instruction.is_dma() && !facts_[index].is_constant(instruction.rd)) {
        instruction.slots += costs::kEncodeDmaLength;
      } else if (tests_wide_equality(index)) {
        instruction.slots = code_[tested_by(index)].slots = 0;
      } else if (is_immediate(index) || is_shift_for_addition(index) || tests_result(index) ||
                 is_jump_after_alu(index)) {
        instruction.slots = 0;
      }
    }
  }

 private:
  /// The index of the instruction that made it, or -1 - register if it was made before the block.
  using Value = int;

  struct Operands {
    Value first;
    Value second;

    bool has(Value value) const { return first == value || second == value; }
    bool same_as(Operands other) const {
      return has(other.first) && has(other.second) && other.has(first) && other.has(second);
    }
  };

  bool is(Value value, Op op) const { return value >= 0 && code_[value].op == op; }
  bool is_sum(Value value) const { return is(value, Op::add) || is(value, Op::sub); }

  template <typename Predicate>
  bool only_feeds(size_t index, Predicate predicate) const {
    return !users_[index].empty() && std::ranges::all_of(users_[index], predicate);
  }

  bool only_feeds_sums(size_t index) const {
    return only_feeds(index, [&](size_t user) { return is_sum(Value(user)); });
  }

  template <typename Predicate>
  bool contains(Predicate predicate) const {
    for (size_t index = 0; index < code_.size(); ++index) {
      if (predicate(code_[index], operands_[index])) {
        return true;
      }
    }
    return false;
  }

  bool is_immediate(size_t index) const {
    const Instruction& instruction = code_[index];
    const bool is_constant = instruction.op == Op::addi &&
                             (instruction.rs1 == reg::kZero || is(operands_[index].first, Op::lui));
    return instruction.op == Op::lui || (is_constant && only_feeds(index, [&](size_t user) {
                                           return code_[user].is_branch() || code_[user].is_alu() ||
                                                  code_[user].is_store();
                                         }));
  }

  /// An addition can shift one of its operands, not both.
  bool is_shift_for_addition(size_t index) const {
    const auto is_shift = [&](Value value) { return is(value, Op::slli) || is(value, Op::srli); };
    return is_shift(Value(index)) && only_feeds(index, [&](size_t user) {
             const auto [first, second] = operands_[user];
             const Value other = first == Value(index) ? second : first;
             return is_sum(Value(user)) && !(is_shift(other) && code_[other].slots == 0);
           });
  }

  /// What a branch compares with zero, or less than 0.
  Value tested_by(size_t index) const {
    const Instruction& branch = code_[index];
    return !branch.is_branch() || !branch.reads(reg::kZero) ? -1
           : branch.rs1 == reg::kZero                       ? operands_[index].second
                                                            : operands_[index].first;
  }

  bool is_priced_alu(Value value) const {
    return value >= 0 && code_[value].is_alu() && code_[value].slots != 0;
  }

  bool tests_result(size_t index) const { return is_priced_alu(tested_by(index)); }

  /// A DPU branches on each half, so only the two exclusive ors count.
  bool tests_wide_equality(size_t index) const {
    const Value tested = tested_by(index);
    return is(tested, Op::bit_or) && is(operands_[tested].first, Op::bit_xor) &&
           is(operands_[tested].second, Op::bit_xor);
  }

  bool is_jump_after_alu(size_t index) const {
    return code_[index].op == Op::jal && code_[index].rd == reg::kDiscard &&
           is_priced_alu(Value(index) - 1);
  }

  void fuse_double_word(size_t low) {
    const Instruction& half = code_[low];
    if (half.immediate % 8 != 0) {
      return;
    }
    for (size_t high = 0; high < code_.size(); ++high) {
      if (code_[high].op == half.op && code_[high].immediate == half.immediate + 4 &&
          code_[high].slots != 0 && operands_[high].first == operands_[low].first) {
        code_[high].slots = 0;
        return;
      }
    }
  }

  /// A carry is `sum < addend`.
  bool is_carry(Operands compared) const {
    return (is(compared.first, Op::add) || is(compared.first, Op::addi)) &&
           operands_[compared.first].has(compared.second);
  }

  /// A borrow is `a < b` beside `a - b`.
  void fuse_carry(size_t index) {
    const Operands compared = operands_[index];
    const auto subtracts = [&](const Instruction& other, Operands operands) {
      return other.op == Op::sub && operands.same_as(compared);
    };
    if (!only_feeds_sums(index) || !(is_carry(compared) || contains(subtracts))) {
      return;
    }
    code_[index].slots = 0;
    const size_t adder = users_[index].front();
    if (is_sum(operands_[adder].first) || is_sum(operands_[adder].second) ||
        only_feeds_sums(adder)) {
      code_[adder].slots = 0;
    }
  }

  void fuse_wide_product(size_t high) {
    const Operands factors = operands_[high];
    const auto is_low_half = [&](const Instruction& other, Operands operands) {
      return other.op == Op::mul && operands.same_as(factors);
    };
    if (!contains(is_low_half)) {
      if (facts_[high].is_constant(code_[high].rs1) || facts_[high].is_constant(code_[high].rs2)) {
        code_[high].slots = costs::kDivideByConstant;
      }
      return;
    }
    for (size_t index = 0; index < code_.size(); ++index) {
      const bool is_cross_product =
          code_[high].op == Op::mulhu && only_feeds_sums(index) &&
          (operands_[index].has(factors.first) || operands_[index].has(factors.second));
      if (code_[index].op == Op::mul && (operands_[index].same_as(factors) || is_cross_product)) {
        code_[index].op = Op::mul_flat;
      }
    }
  }

  void price_product(size_t index) {
    Instruction& product = code_[index];
    const OperandFacts& facts = facts_[index];
    if (facts.is_byte(product.rs1) && facts.is_byte(product.rs2)) {
      product.op = Op::mul_flat;
      product.slots = 1;
    } else if (facts.is_half(product.rs1) && facts.is_half(product.rs2)) {
      product.op = Op::mul_halves;
    } else {
      product.slots = argument_moves(index);
    }
  }

  /// A routine has its operands in two fixed registers. One that was not made just for it has to be
  /// moved there.
  uint32_t argument_moves(size_t index) const {
    const auto moves = [&](Value value) { return value < 0 || users_[value].size() > 1 ? 1U : 0U; };
    const auto [first, second] = operands_[index];
    return first == second ? 1 : moves(first) + moves(second);
  }

  std::span<Instruction> code_;
  std::span<const OperandFacts> facts_;
  std::vector<Operands> operands_;
  std::vector<std::vector<size_t>> users_;
};

}  // namespace

void fuse(std::span<Instruction> code) {
  const std::vector<OperandFacts> facts = find_operand_facts(code);
  std::vector<bool> starts_block(code.size() + 1);
  starts_block.back() = true;
  for (size_t index = 0; index < code.size(); ++index) {
    if (code[index].has_target()) {
      starts_block[code[index].immediate] = true;
    }
    if (code[index].is_branch() || code[index].is_jump()) {
      starts_block[index + 1] = true;
    }
  }
  for (size_t start = 0, end = 1; end <= code.size(); ++end) {
    if (starts_block[end]) {
      Block(code.subspan(start, end - start), std::span(facts).subspan(start, end - start)).fuse();
      start = end;
    }
  }
}

}  // namespace edgevp::pim
