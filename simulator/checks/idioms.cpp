#include "checks/idioms.hpp"

#include <algorithm>

namespace atomlab::sim {

Idioms::Idioms(const Program& program, Pc pc, const ReadsBefore* seen)
    : program_(program),
      pc_(pc),
      seen_(seen),
      function_(function_at(program, pc)),
      flow_(program, instructions_of(function_)) {}

std::set<Pc> Idioms::reached_by(const std::vector<Pc>& from) const {
  return flow_.forward(
      from, [&](Pc pc) { return at(pc).reads_memory() && std::ranges::count(from, pc) == 0; });
}

std::set<Pc> Idioms::direct_uses() const {
  return flow_.forward({pc_}, [&](Pc pc) {
    return pc != pc_ && (at(pc).reads_memory() || is_one_of(at(pc).op, Op::setp, Op::set));
  });
}

bool Idioms::comes_from(Operand operand, const std::set<Pc>& producers) const {
  return !operand.constant && std::ranges::any_of(flow_.writers(operand.index),
                                                  [&](Pc pc) { return producers.contains(pc); });
}

bool Idioms::stores_value_of(Pc store, const std::set<Pc>& producers) const {
  const Instruction& i = at(store);
  return i.op == Op::store && i.may_touch_shared_data() &&
         std::any_of(i.in.begin() + 1, i.in.end(),
                     [&](Operand value) { return comes_from(value, producers); });
}

// nvcc often moves a literal into a register first.
bool Idioms::is_literal(Operand operand) const {
  return operand.constant || std::ranges::all_of(flow_.writers(operand.index), [&](Pc writer) {
           return at(writer).op == Op::mov && at(writer).in[0].constant;
         });
}

// A ticket is tested so, in "am I the last block?".
bool Idioms::is_tested_for_equality(Pc read) const {
  return std::ranges::any_of(reached_by({read}), [&](Pc use) {
    return at(use).op == Op::setp &&
           (at(use).relations == equal || at(use).relations == (less | greater));
  });
}

bool Idioms::reads_address_of(Pc load, Pc write) const {
  if (at(load).op != Op::load || !at(write).writes_memory()) return false;
  if (seen_ != nullptr && seen_->contains(write)) return seen_->at(write).contains(load);
  return same_address(at(load), at(write));
}

std::vector<Pc> Idioms::writes_of_same_address() const {
  std::vector<Pc> writes;
  for (Pc pc = function_.begin; pc < function_.end; ++pc) {
    if (reads_address_of(pc_, pc)) writes.push_back(pc);
  }
  return writes;
}

std::set<Pc> Idioms::guarded_with(Pc write) const {
  const std::set<Pc> reached = reached_by({pc_});
  for (const Pc pc : reached) {
    const Instruction& i = at(pc);
    if (!i.guard || !comes_from(*i.guard, reached)) continue;
    std::set<Pc> together;
    if (pc == write) {
      std::ranges::copy_if(reached, std::inserter(together, together.end()),
                           [&](Pc other) { return at(other).guard == i.guard; });
    }
    const std::vector<Pc> ways = i.takes_control() ? successors(program_, pc) : std::vector<Pc>{};
    for (std::size_t way = 0; way < ways.size() && !together.contains(write); ++way) {
      together = reachable_from(program_, ways[way], {pc, pc_});
      for (const Pc other : ways) {
        if (other == ways[way]) continue;
        for (const Pc shared : reachable_from(program_, other, {pc, pc_})) together.erase(shared);
      }
    }
    if (together.contains(write)) return together;
  }
  return {};
}

bool Idioms::guards_more_than(Pc write) const {
  return std::ranges::any_of(guarded_with(write), [&](Pc pc) {
    return at(pc).writes_memory() && at(pc).may_touch_shared_data() &&
           at(pc).location != at(write).location;
  });
}

bool Idioms::follows_split_claim() const {
  for (Pc check = function_.begin; check < function_.end; ++check) {
    if (at(check).stands_for != StandsFor::load) continue;
    for (Pc claim = check + 1; claim < pc_; ++claim) {
      if (!at(claim).writes_memory() || !same_address(at(check), at(claim))) continue;
      if (at(claim).is_cas() || releases(at(claim).order))
        break;  // the write checks again, or frees a lock
      if (at(claim).stands_for == StandsFor::store &&
          Idioms(program_, check).guarded_with(claim).contains(pc_))
        return true;
    }
  }
  return false;
}

bool Idioms::only_filters_atomic() const {
  if (at(pc_).op != Op::load || is_awaited()) return false;
  std::vector<Pc> writes = writes_of_same_address();
  std::erase_if(writes, [&](Pc pc) { return !leads_to(pc); });
  const auto decides_again = [&](Pc pc) {
    const Instruction& i = at(pc);
    if (i.op != Op::atomic) return false;
    if (is_one_of(i.mode, Mode::min, Mode::max)) return true;
    // If the atomic's result is unused, the thread relies on the plain read after all.
    const bool is_asked = !i.out.empty() && !flow_.readers(i.out[0].index).empty();
    return is_one_of(i.mode, Mode::cas, Mode::bit_or, Mode::bit_and) &&
           (is_asked || !guards_more_than(pc));
  };
  const auto escapes = [&](Pc pc) {
    const bool is_checked = at(pc).is_cas() && std::ranges::count(writes, pc) > 0;
    return pc != pc_ && (at(pc).reads_memory() || at(pc).writes_memory()) && !is_checked;
  };
  return std::ranges::all_of(writes, decides_again) &&
         std::ranges::none_of(direct_uses(), escapes) &&
         std::ranges::any_of(writes, [&](Pc pc) { return !guarded_with(pc).empty(); });
}

bool Idioms::ends_a_wait() const {
  if (!at(pc_).polled) return false;
  const std::set<Pc> reached = reached_by({pc_});
  return std::ranges::any_of(program_.wait_loops, [&](const WaitLoop& loop) {
    return std::ranges::binary_search(loop.body, pc_) &&
           (reached.contains(loop.test) || loop.reads.size() == 1);
  });
}

bool Idioms::is_only_tested() const {
  const std::set<Pc> uses = direct_uses();
  const auto reads = [&](Pc pc) { return at(pc).reads_memory(); };
  const auto is_other_data = [&](Pc pc) {
    return pc != pc_ && reads(pc) && at(pc).is_volatile && at(pc).location != at(pc_).location;
  };
  bool is_tested = false;
  for (const Pc pc : uses) {
    if (at(pc).writes_memory() && pc != pc_) return false;
    if (at(pc).op != Op::setp) continue;
    if (std::ranges::any_of(flow_.backward({pc}, reads), is_other_data)) return false;
    is_tested = true;
  }
  return is_tested;
}

bool Idioms::may_wait(bool changed_memory) const {
  const Instruction& i = at(pc_);
  if (!i.reads_memory() || i.out.empty()) return false;
  const std::set<Pc> uses = direct_uses();
  const auto any_use = [&](auto test) {
    return std::ranges::any_of(uses, [&](Pc pc) { return pc != pc_ && test(at(pc)); });
  };
  const bool is_tested =
      any_use([](const Instruction& use) { return is_one_of(use.op, Op::setp, Op::set); });
  const bool gives_address = any_use([&](const Instruction& use) {
    return (use.reads_memory() || use.writes_memory()) && comes_from(use.in[0], uses);
  });
  // A read outside any loop may be one thread taking a ticket for its whole block.
  const bool is_passed_on =
      !reachable_from(program_, pc_ + 1, {}).contains(pc_) && any_use([](const Instruction& use) {
        return (use.op == Op::store && use.space == Space::shared) || use.op == Op::shuffle;
      });
  if (i.is_cas()) return gives_address || (is_tested && is_literal(i.in[1]));
  if (i.op == Op::load) return gives_address || is_passed_on || (is_tested && !seeds_cas_loop());
  if (is_one_of(i.mode, Mode::min, Mode::max)) return false;
  if (!changed_memory || i.mode == Mode::exch) return is_tested || gives_address || is_passed_on;
  return is_passed_on || is_tested_for_equality(pc_);
}

bool Idioms::seeds_cas_loop() const {
  if (at(pc_).op != Op::load) return false;
  const std::set<Pc> reached = reached_by({pc_});
  std::vector<Pc> checks;
  for (const Pc pc : reached) {
    if (!at(pc).is_cas() || at(pc).in[1].constant) continue;
    const auto is_reached = [&](Pc writer) { return reached.contains(writer); };
    if (std::ranges::any_of(flow_.writers(at(pc).in[1].index), is_reached)) checks.push_back(pc);
  }
  // The compiler may have peeled off the first try, so look for a looping CAS from the same line.
  const auto retries = [&](const Loop& loop) {
    return std::ranges::any_of(loop.body, [&](Pc pc) {
      return at(pc).is_cas() &&
             std::ranges::any_of(checks, [&](Pc c) { return at(c).location == at(pc).location; });
    });
  };
  // A bounded loop may also have been unrolled altogether, so that one CAS feeds its own copy.
  const auto feeds_a_copy = [&](Pc check) {
    return std::ranges::any_of(reached_by({check}), [&](Pc pc) {
      return pc != check && at(pc).is_cas() && at(pc).location == at(check).location;
    });
  };
  if (std::ranges::none_of(find_loops(program_, function_), retries) &&
      std::ranges::none_of(checks, feeds_a_copy)) {
    return false;
  }

  // The guess must not also be stored as if it were true.
  const std::set<Pc> checked = reached_by(checks);
  const auto leaks = [&](Pc pc) { return stores_value_of(pc, reached) && !checked.contains(pc); };
  return std::ranges::none_of(reached, leaks);
}

std::vector<Pc> Idioms::loads_of_same_address() const {
  std::vector<Pc> loads;
  for (Pc pc = function_.begin; pc < function_.end; ++pc) {
    if (reads_address_of(pc, pc_)) loads.push_back(pc);
  }
  return loads;
}

bool Idioms::ends_update() const {
  return stores_value_of(pc_, reached_by(loads_of_same_address()));
}

bool Idioms::ends_addition() const {
  std::set<Pc> sums = reached_by(loads_of_same_address());
  std::erase_if(sums, [&](Pc pc) { return at(pc).op != Op::add && at(pc).op != Op::sub; });
  return stores_value_of(pc_, sums);
}

bool Idioms::is_check_before_store() const {
  const Instruction& load = at(pc_);
  if (load.op != Op::load) return false;
  const auto replaces_with = [&](Operand rival) {
    return std::ranges::any_of(writes_of_same_address(),
                               [&](Pc pc) { return at(pc).in[1] == rival; });
  };
  const std::vector<Pc>& uses = flow_.readers(load.out[0].index);
  const bool swaps = std::ranges::any_of(uses, [&](Pc pc) { return at(pc).op == Op::store; });
  return !swaps && std::ranges::any_of(uses, [&](Pc pc) {
    const auto relations = at(pc).relations & (less | greater);
    return at(pc).op == Op::setp && (relations == less || relations == greater) &&
           std::ranges::any_of(at(pc).in, replaces_with);
  });
}

bool Idioms::is_operand_of(Pc write) const {
  return reads_address_of(pc_, write) && direct_uses().contains(write);
}

bool Idioms::leads_to(Pc other) const { return reachable_from(program_, pc_, {}).contains(other); }

bool Idioms::is_awaited() const {
  const auto here = [&](Pc read) { return program_.line_of(read) == program_.line_of(pc_); };
  return std::ranges::any_of(program_.wait_loops, [&](const WaitLoop& loop) {
    return loop.steering.empty() && std::ranges::any_of(loop.reads, here) &&
           !has_block_barrier(program_, loop);
  });
}

Idioms::Guard Idioms::guard() const {
  Guard found = Guard::none;
  for (Pc pc = function_.begin; pc < pc_; ++pc) {
    const Instruction& i = at(pc);
    if (!i.reads_memory() || i.order == Order::plain) continue;
    const bool takes_lock =
        i.polled && (i.mode == Mode::exch || (i.is_cas() && is_literal(i.in[1])));
    if (takes_lock) return Guard::lock;
    if (!i.is_cas() && (i.polled || is_tested_for_equality(pc))) found = Guard::flag;
  }
  return found;
}

}  // namespace atomlab::sim
