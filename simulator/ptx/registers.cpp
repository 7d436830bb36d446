#include "ptx/registers.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

namespace atomlab::sim {
namespace {

struct Interval {
  Pc first = ~Pc{0};
  Pc last = 0;
  void cover(Pc pc) {
    first = std::min(first, pc);
    last = std::max(last, pc);
  }
};

std::vector<Interval> intervals_of(const Program& program, const Function& function) {
  std::vector<Interval> intervals(function.registers);
  const auto keep_throughout = [&](std::uint32_t reg) {
    intervals[reg] = {function.begin, function.end};
  };
  keep_throughout(frame_register.index);
  for (Pc pc = function.begin; pc < function.end; ++pc) {
    const Instruction& i = program.code[pc];
    for (const auto reg : program.live[pc]) intervals[reg].cover(pc);
    for (const Operand output : i.out) intervals[output.index].cover(pc);
    // A shuffle can read the register of a lane that is somewhere else, or has exited.
    if (i.op == Op::shuffle && !i.in[0].constant) keep_throughout(i.in[0].index);
    if (i.copy_part != CopyPart::none) {  // a copy's part runs when the thread is elsewhere
      for (const Operand operand : i.in) {
        if (!operand.constant) keep_throughout(operand.index);
      }
    }
    if (!i.wait_loop) continue;
    const WaitLoop& loop = program.wait_loops[*i.wait_loop];
    for (const auto reg : loop.counters) {
      intervals[reg].cover(loop.body.front());
      intervals[reg].cover(loop.body.back());
    }
  }
  return intervals;
}

// A linear scan. The frame register begins first, and so gets row 0.
std::vector<std::uint32_t> rows_for(const std::vector<Interval>& intervals, std::uint32_t& count) {
  std::vector<std::uint32_t> order(intervals.size()), rows(intervals.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t r) { return std::pair(intervals[r].first, r); });
  using Taken = std::pair<Pc, std::uint32_t>;  // until when, and which row
  std::priority_queue<Taken, std::vector<Taken>, std::greater<>> taken;
  for (const std::uint32_t reg : order) {
    if (intervals[reg].first > intervals[reg].last) break;  // never used, nor are the rest
    const bool reuses = !taken.empty() && taken.top().first < intervals[reg].first;
    rows[reg] = reuses ? taken.top().second : count++;
    if (reuses) taken.pop();
    taken.emplace(intervals[reg].last, rows[reg]);
  }
  return rows;
}

}  // namespace

void assign_rows(Program& program, Function& function) {
  const std::vector<std::uint32_t> rows = rows_for(intervals_of(program, function), function.rows);
  const auto place = [&](Operand& o) { o.row = o.constant ? o.index : rows[o.index]; };
  const auto translate = [&](std::vector<std::uint32_t>& registers) {
    for (std::uint32_t& reg : registers) reg = rows[reg];
  };
  for (Pc pc = function.begin; pc < function.end; ++pc) {
    Instruction& i = program.code[pc];
    std::ranges::for_each(i.in, place);
    std::ranges::for_each(i.out, place);
    if (i.guard) place(*i.guard);
    translate(program.live[pc]);
    if (!i.wait_loop) continue;
    translate(program.wait_loops[*i.wait_loop].steering);
    translate(program.wait_loops[*i.wait_loop].counters);
  }
}

}  // namespace atomlab::sim
