#include "checks/races/race_cause.hpp"

#include <algorithm>

namespace atomlab::sim {
namespace {

using Side = const RacingAccess&;

bool is_read_by(Side load, Side write) {
  return load.instruction.op == Op::load && write.instruction.writes_memory() &&
         std::ranges::count(write.idioms.loads_of_same_address(), load.pc) > 0;
}

// `x` stores or exchanges because a test of the same cell said so, and `y` is that test or a rival.
bool is_claim(const RacingPair& pair, Side x, Side y, bool must_guard_more) {
  if (x.instruction.op != Op::store && x.instruction.mode != Mode::exch) return false;
  if (x.idioms.ends_update()) return false;
  return std::ranges::any_of(x.idioms.loads_of_same_address(), [&](Pc pc) {
    if (y.instruction.op == Op::load && pc != y.pc) return false;
    const Idioms check = pair.idioms_at(pc);
    if (!must_guard_more) return !check.guarded_with(x.pc).empty();
    return check.guards_more_than(x.pc) && !check.ends_a_wait() && !x.idioms.may_wait(true);
  });
}

// The warning for a race between volatile accesses, or with an atomic, unless the race is an error.
std::optional<Cause> excuse_for_volatile(const RacingPair& pair) {
  const Instruction &a = pair.a.instruction, &b = pair.b.instruction;
  if (a.order == Order::plain || b.order == Order::plain || (!a.is_volatile && !b.is_volatile))
    return std::nullopt;
  const Race& race = pair.race;
  const bool is_waited_on = pair.either([](Side x, Side) { return x.idioms.ends_a_wait(); });
  const bool is_read_as_flag = pair.either([](Side x, Side y) { return x.reads_flag_of(y); });
  if (race.lacks_only_acquire && !is_waited_on && (race.link || !is_read_as_flag))
    return Cause::volatile_without_acquire;
  // With no record of what came between, a hand-over cannot be ruled out.
  const bool is_handed_over =
      race.link || (!race.is_traced && pair.b.idioms.guard() != Idioms::Guard::none);
  if (is_handed_over && !is_waited_on && !race.lacks_only_acquire) return std::nullopt;
  if (pair.either([&](Side x, Side y) {
        return x.overwrites || is_claim(pair, x, y, true) ||
               (y.instruction.op == Op::atomic && x.idioms.is_operand_of(y.pc) &&
                !y.instruction.is_cas());
      })) {
    return std::nullopt;
  }
  const bool are_stores = a.op == Op::store && b.op == Op::store;
  const bool is_flag = are_stores ? pair.a.raises_flag && pair.b.raises_flag &&
                                        !race.sides[0].holds_lock && !race.sides[1].holds_lock
                                  : is_read_as_flag;
  return is_flag ? std::optional(Cause::volatile_for_atomic) : std::nullopt;
}

std::optional<Cause> cause_of_idiom(const RacingPair& pair) {
  if (pair.either([](Side x, Side y) {
        return !is_atomic(x.instruction) && y.instruction.op == Op::atomic &&
               x.idioms.seeds_cas_loop();
      })) {
    return Cause::plain_cas_seed;
  }
  if (pair.either([](Side x, Side y) {
        return x.is_plain(Op::load) && y.instruction.op == Op::atomic &&
               x.idioms.only_filters_atomic();
      })) {
    return Cause::plain_filter;
  }
  if (const std::optional<Cause> excuse = excuse_for_volatile(pair)) return excuse;
  if (pair.race.same_value && !is_atomic(pair.a.instruction) && !is_atomic(pair.b.instruction) &&
      !pair.a.overwrites) {
    return Cause::equal_stores;
  }
  return std::nullopt;
}

// Neither access is atomic, and no atomic guards them.
Cause cause_of_plain_race(const RacingPair& pair) {
  if (!pair.a.idioms.ends_update() && !pair.b.idioms.ends_update()) return Cause::missing_barrier;
  if (!pair.either([](Side x, Side y) {
        return y.idioms.ends_update() && (x.instruction.writes_memory() || is_read_by(x, y));
      })) {
    return Cause::update_without_barrier;
  }
  return pair.a.idioms.ends_addition() || pair.b.idioms.ends_addition() ? Cause::split_addition
                                                                        : Cause::split_update;
}

// One thread reads, and then writes by what it read.
std::optional<Cause> cause_of_two_steps(const RacingPair& pair) {
  if (pair.either([&](Side x, Side y) {
        const auto checks = [&](Pc pc) { return pair.idioms_at(pc).is_check_before_store(); };
        return (x.is_plain(Op::load) && x.idioms.is_check_before_store()) ||
               (x.is_plain(Op::store) && y.is_plain(Op::store) &&
                std::ranges::any_of(x.idioms.loads_of_same_address(), checks));
      })) {
    return Cause::check_then_store;
  }
  if (pair.either([&](Side x, Side y) { return is_claim(pair, x, y, x.instruction.is_volatile); }))
    return Cause::check_then_claim;
  if (pair.either([](Side x, Side) { return x.overwrites && !x.idioms.ends_update(); }))
    return Cause::volatile_update;
  if (pair.either([](Side x, Side y) {
        return !is_atomic(x.instruction) && y.instruction.op == Op::atomic &&
               x.idioms.is_operand_of(y.pc);
      })) {
    return Cause::read_then_atomic;
  }
  return std::nullopt;
}

}  // namespace

bool RacingAccess::reads_flag_of(const RacingAccess& write) const {
  if (!instruction.reads_memory() || instruction.order == Order::plain) return false;
  if (instruction.op == Op::atomic) return idioms.may_wait(true) || idioms.ends_a_wait();
  return is_atomic(instruction) || is_atomic(write.instruction) || idioms.ends_a_wait() ||
         idioms.is_only_tested();
}

std::optional<Cause> cause_of(const RacingPair& pair) {
  if (pair.b.instruction.non_coherent) return Cause::read_only_cache;
  if (const Conflict conflict = conflict_between(pair.a.instruction, pair.b.instruction);
      conflict == Conflict::never ||
      (conflict != Conflict::always && pair.race.farthest != Apart::in_grid)) {
    const bool is_flag = pair.either([](Side x, Side) { return x.idioms.ends_a_wait(); });
    return pair.race.link && !is_flag ? std::optional(Cause::unordered_atomics) : std::nullopt;
  }
  if (pair.either([](Side x, Side) { return x.instruction.on_mbarrier; }))
    return Cause::missing_barrier;
  if (std::optional<Cause> idiom = cause_of_idiom(pair)) return idiom;
  if (is_atomic(pair.a.instruction) && is_atomic(pair.b.instruction)) {
    return have_one_size(pair.a.instruction, pair.b.instruction) ? Cause::block_scope_across_blocks
                                                                 : Cause::mixed_size_atomics;
  }
  if (pair.either([](Side x, Side y) {
        return x.is_plain(Op::load) && x.idioms.is_awaited() &&
               y.instruction.copy_part == CopyPart::none;
      }))
    return Cause::plain_wait;
  if (pair.a.idioms.follows_split_claim() && pair.b.idioms.follows_split_claim())
    return Cause::check_then_claim;
  if (pair.race.link)
    return pair.race.link->is_lock ? Cause::unordered_lock : Cause::unordered_flag;
  if (!is_atomic(pair.a.instruction) && !is_atomic(pair.b.instruction) && pair.race.is_traced) {
    if (pair.race.passes_claim) return Cause::passes_claim;
    if (pair.race.sides[0].holds_lock != pair.race.sides[1].holds_lock) return Cause::skips_lock;
  }
  if (std::optional<Cause> cause = cause_of_two_steps(pair)) return cause;
  if (pair.either([](Side x, Side y) {
        return x.instruction.op == Op::store && is_atomic(y.instruction);
      })) {
    return Cause::store_beside_atomic;
  }
  const Idioms::Guard guard = pair.b.idioms.guard();
  const bool reads_behind_guard = guard != Idioms::Guard::none && pair.b.is_plain(Op::load);
  if ((is_atomic(pair.a.instruction) || is_atomic(pair.b.instruction)) && !reads_behind_guard) {
    // An exchange or an atomic store posts a value, and returns nothing about the new one.
    const bool reads_back = pair.either([](Side x, Side y) {
      return x.instruction.op == Op::atomic && x.instruction.mode != Mode::exch &&
             (x.idioms.leads_to(y.pc) ||
              (y.idioms.leads_to(x.pc) && !is_one_of(x.instruction.mode, Mode::min, Mode::max)));
    });
    return reads_back ? Cause::read_back_atomic : Cause::read_beside_atomic;
  }
  const Cause plain = cause_of_plain_race(pair);
  const bool is_one_statement = is_one_of(plain, Cause::split_addition, Cause::split_update) ||
                                pair.a.instruction.location == pair.b.instruction.location;
  if (guard == Idioms::Guard::none ||
      (is_one_statement && pair.race.is_traced && !pair.race.sides[1].holds_lock))
    return plain;
  return guard == Idioms::Guard::lock ? Cause::unordered_lock : Cause::unordered_flag;
}

}  // namespace atomlab::sim
