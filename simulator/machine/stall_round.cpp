#include "machine/stall_round.hpp"

#include <algorithm>
#include <utility>

#include "ptx/flow.hpp"

namespace atomlab::sim {
namespace {

// The instructions of a loop that a count of tries, or the clock, flows into.
std::set<Pc> fed_by_counts(const Program& program, const WaitLoop& loop, const DataFlow& flow) {
  std::vector<Pc> counting;
  std::ranges::copy_if(loop.body, std::back_inserter(counting), [&](Pc pc) {
    const Instruction& i = program.code[pc];
    return reads_clock(i) || std::ranges::any_of(i.in, [&](Operand o) {
             return !o.constant && std::ranges::count(loop.counters, o.row) > 0;
           });
  });
  return flow.forward(counting);
}

}  // namespace

Word place_of(const Access& access, unsigned lane) {
  const bool is_shared = access.region(lane).space == Space::shared;
  return access.address(lane) + (is_shared ? Word{access.lanes.block} << 32 : 0);
}

void StallRound::note(const Active& a, const Row& addresses, const Access& access) {
  if (a.instruction->space == Space::param) return;
  if ((a.mask & ~a.warp.in_wait_loop) != 0) return void(*this = {});
  has_stale_read_ |= access.stale() != 0;
  for_each_lane(a.mask, [&](unsigned lane) {
    const auto wait = std::ranges::find_if(
        a.warp.waits, [=](const Wait& each) { return has_lane(each.lanes, lane); });
    const bool is_shared_data = has_lane(access.lanes.mask, lane);
    const Word place = is_shared_data ? place_of(access, lane)
                                      : addresses[lane] + Word{access.element} * access.size;
    for (Word word = place / 4; word * 4 < place + access.size; ++word) {
      touches_.insert({word, a.pc, wait->loop, is_shared_data});
      if (access.writes)
        drift_[word] += mix(place, access.after[lane]) - mix(place, access.before[lane]);
    }
  });
}

bool StallRound::has_only_watched_reads(const Program& program) const {
  return std::ranges::all_of(touches_, [&](const Touch& touch) {
    const Instruction& i = program.code[touch.pc];
    return i.polled || i.writes_memory() || i.order == Order::plain;
  });
}

std::set<std::uint32_t> StallRound::loops_that_advance(const Program& program,
                                                       bool others_read) const {
  std::map<std::uint32_t, DataFlow> flows;
  std::set<Pc> counted;  // the instructions whose values may differ from round to round
  for (const Touch& touch : touches_) {
    if (flows.contains(touch.loop)) continue;
    const WaitLoop& loop = program.wait_loops[touch.loop];
    const std::set<Pc> body(loop.body.begin(), loop.body.end());
    counted.merge(
        fed_by_counts(program, loop, flows.try_emplace(touch.loop, program, body).first->second));
  }

  std::map<Word, std::set<std::uint32_t>> counters;  // cells, and the loops that count in them
  std::set<std::uint32_t> advancing;
  for (std::size_t known = ~std::size_t{0};
       std::exchange(known, counted.size()) != counted.size();) {
    for (const Touch& touch : touches_) {
      const Instruction& i = program.code[touch.pc];
      if (i.writes_memory() && (counted.contains(touch.pc) || drift_.at(touch.word) != 0))
        counters[touch.word].insert(touch.loop);
    }
    for (const Touch& touch : touches_) {
      const Instruction& i = program.code[touch.pc];
      const auto counter = counters.find(touch.word);
      if (counter == counters.end()) continue;
      if (i.polled || others_read) advancing.insert(counter->second.begin(), counter->second.end());
      if (i.reads_memory() && !counted.contains(touch.pc))
        counted.merge(flows.at(touch.loop).forward({touch.pc}));
    }
  }
  return advancing;
}

bool StallRound::has_worked(const Program& program, std::uint32_t number) const {
  const WaitLoop& loop = program.wait_loops[number];
  const std::set<Pc> body(loop.body.begin(), loop.body.end());
  const std::set<Pc> tested = DataFlow(program, body).backward({loop.test});
  std::set<Word> polled;
  for (const Touch& touch : touches_) {
    if (program.code[touch.pc].polled) polled.insert(touch.word);
  }
  return std::ranges::any_of(touches_, [&](const Touch& touch) {
    const Instruction& i = program.code[touch.pc];
    if (!touch.is_shared_data || !body.contains(touch.pc)) return false;
    return i.writes_memory() ? !polled.contains(touch.word)
                             : i.order == Order::plain && !tested.contains(touch.pc);
  });
}

}  // namespace atomlab::sim
