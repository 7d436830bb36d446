#include "machine/circling.hpp"

#include <ranges>
#include <utility>

namespace atomlab::sim {
namespace {

// Calls visit(lanes, rows) for the lanes at each instruction, with the registers that are live
// there.
template <class Visit>
void for_each_place(const Program& program, const Warp& warp, Mask lanes, Visit visit) {
  while (lanes != 0) {
    const Pc pc = warp.pc[first_lane(lanes)];
    const Mask here = warp.lanes_at(pc, lanes);
    visit(here, program.live[pc]);
    lanes &= ~here;
  }
}

Mask lanes_as_marked(const Program& program, const Warp& warp, const Laps::Mark& mark, Mask lanes) {
  lanes = lanes_where(lanes & mark.lanes, [&](unsigned n) { return mark.pc[n] == warp.pc[n]; });
  Mask same = 0;
  for_each_place(program, warp, lanes, [&](Mask here, const std::vector<std::uint32_t>& rows) {
    // A loop's own variables are mostly numbered last, and differ soonest.
    for (const auto row : rows | std::views::reverse) {
      if (here == 0) return;
      here = lanes_where(here, [&now = warp.registers[row], &then = mark.registers[row]](
                                   unsigned n) { return now[n] == then[n]; });
    }
    same |= here;
  });
  if (warp.threads.empty()) return same;
  return lanes_where(same, [&](unsigned n) { return warp.threads[n] == mark.threads[n]; });
}

void mark_lanes(const Program& program, const Warp& warp, Laps::Mark& mark, Mask lanes) {
  mark.registers.resize(warp.registers.size());
  mark.threads.resize(warp_size);
  mark.pc.resize(warp_size);
  for_each_place(program, warp, lanes, [&](Mask here, const std::vector<std::uint32_t>& rows) {
    for_each_lane(here, [&](unsigned lane) {
      for (const auto row : rows) mark.registers[row][lane] = warp.registers[row][lane];
      mark.pc[lane] = warp.pc[lane];
      if (!warp.threads.empty()) mark.threads[lane] = warp.threads[lane];
    });
  });
  mark.lanes |= lanes;
}

// Lanes that meet depend on one another, so they circle only if the whole warp has come round, and
// none that could move has stood still meanwhile.
bool whole_warp_circles(const Program& program, const Warp& warp) {
  const Laps& laps = warp.laps;
  return laps.whole.lanes == warp.alive && laps.at_collective == warp.at_collective &&
         laps.met_in_block == 0 && (warp.runnable() & ~laps.met_in_warp) == 0 &&
         lanes_as_marked(program, warp, laps.whole, warp.alive) == warp.alive;
}

}  // namespace

void find_circling_lanes(const Program& program, Warp& warp, Mask lanes, Word writes) {
  Laps& laps = warp.laps;
  if (std::exchange(laps.writes, writes) != writes) {
    warp.circling = 0;
    return forget_laps(warp);
  }
  // Most long loops do end, so only the first quarter of each stretch is watched.
  const Word stretch = std::bit_floor(laps.count);
  if (laps.count - stretch > stretch / 4) return;

  if (laps.count == stretch) {
    laps.each.lanes = laps.whole.lanes = laps.met_in_warp = laps.met_in_block = 0;
    laps.at_collective = warp.at_collective;
    mark_lanes(program, warp, laps.whole, warp.alive);
  }
  const Mask same = lanes_as_marked(program, warp, laps.each, lanes) & ~laps.met_in_block;
  warp.circling |= same & ~laps.met_in_warp;
  if ((same & laps.met_in_warp) != 0 && whole_warp_circles(program, warp))
    warp.circling |= warp.runnable();
  if ((lanes & ~laps.each.lanes) != 0)
    mark_lanes(program, warp, laps.each, lanes & ~laps.each.lanes);
}

}  // namespace atomlab::sim
