#include "schedule/turns.hpp"

#include <algorithm>

namespace atomlab::sim {
namespace {

enum class Fences { wait, run };

void settle(Machine& machine, Fences fences = Fences::wait) {
  machine.pick_reads_by([](unsigned /*older*/, const Instruction& /*read*/) { return 0U; });
  const auto waits = [&](const Warp& warp, unsigned lane) {
    return machine.is_at_choice(warp, lane) ||
           (fences == Fences::wait && machine.is_at_fence(warp, lane));
  };
  for (bool moved = true; moved;) {
    moved = false;
    bool any_runnable = false;
    for (Block& block : machine.blocks()) {
      for (Warp& warp : block.warps) {
        machine.wake(block, warp);
        for_each_lane(warp.runnable(), [&](unsigned lane) {
          any_runnable = true;
          while (has_lane(warp.runnable(), lane) && !waits(warp, lane)) {
            machine.step(block, warp, lane_bit(lane));
            moved = true;
          }
        });
      }
    }
    machine.retire_blocks();
    if (!any_runnable && !machine.blocks().empty()) {
      machine.resolve_stall();
      moved = true;
    }
  }
}

}  // namespace

void begin_turns(Machine& machine) {
  for (Word block = 0; block < machine.launch().grid.count(); ++block) machine.start_block(block);
  settle(machine);
}

std::vector<Turn> next_turns(Machine& machine) {
  std::vector<Turn> turns;
  for (const Block& block : machine.blocks()) {
    for (const Warp& warp : block.warps) {
      const std::uint32_t first =
          block.index * machine.launch().block.count() + warp.index * warp_size;
      for_each_lane(warp.runnable(), [&](unsigned lane) {
        turns.push_back({first + lane, 0, machine.is_at_fence(warp, lane)});
      });
    }
  }
  return turns;
}

void take_turn(Machine& machine, const Turn& turn, unsigned& offered) {
  const Word per_block = machine.launch().block.count(), thread = turn.thread % per_block;
  Block& block = *std::ranges::find(machine.blocks(), turn.thread / per_block, &Block::index);
  offered = 0;
  machine.pick_reads_by([&](unsigned older, const Instruction& /*read*/) {
    offered = older;
    return std::min<unsigned>(turn.back, older);
  });
  machine.step(block, block.warps[thread / warp_size], lane_bit(thread % warp_size));
  settle(machine);
}

void run_fences(Machine& machine) { settle(machine, Fences::run); }

}  // namespace atomlab::sim
