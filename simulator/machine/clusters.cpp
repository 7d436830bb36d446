#include "machine/clusters.hpp"

#include <algorithm>
#include <utility>

#include "machine/handlers.hpp"

namespace atomlab::sim {
namespace {

// Which block of the cluster a slot shows, and which of the kernel's variables.
struct SlotTarget {
  Word rank;
  Word variable;
};

SlotTarget target_of(const Launch& launch, std::uint32_t block, Word slot) {
  if (slot >= window::shared_slots) {
    return {(slot - window::shared_slots) / window::slots_per_rank, slot % window::slots_per_rank};
  }
  const auto found = std::ranges::find(launch.shared_slots, slot);
  return {launch.rank_of(block), Word(found - launch.shared_slots.begin())};
}

Word slot_of(Word address) { return (address & low_bits(32)) / window::shared_slot; }

void pass_cluster_barrier(const Active& a, const Block& block, Warp& warp, Mask lanes) {
  warp.cluster_released &= ~lanes;
  warp.at_barrier &= ~lanes;
  while (lanes != 0) {
    const Pc pc = warp.pc[first_lane(lanes)];
    const Mask together = warp.lanes_at(pc, lanes);
    a.events.notify<&Listener::on_cluster_barrier>(Lanes{block.index, warp.index, together, pc},
                                                   ClusterStep::wait);
    warp.move(together, pc + 1);
    lanes &= ~together;
  }
}

}  // namespace

void distribute_shared_memory(Launch& launch, Memory& memory, std::size_t max_bytes) {
  if (launch.cluster.count() == 1 ||
      !launch.has_instruction([](const Instruction& i) { return i.op == Op::map_rank; }))
    return;
  const std::string kernel = demangle(launch.kernel.name);
  if (launch.shared_slots.size() > window::slots_per_rank)
    throw CannotSimulate(kernel + " has too many shared variables for a cluster");
  const Word each_block = launch.shared_bytes + launch.shared_slots.size() * sizeof(Region);
  if (memory.bytes_in_use() + launch.grid.count() * each_block > max_bytes)
    throw CannotSimulate("the shared memory of " + kernel + " passes the limit", Limit::memory);

  for (std::uint32_t block = 0; block < launch.grid.count(); ++block) {
    for (const std::size_t slot : launch.shared_slots) {
      const Region& variable = launch.shared[slot];
      Region* region = memory.allocate(variable.name, variable.size, false);
      if (region == nullptr) throw std::bad_alloc();
      region->owner = block;
      region->internal = variable.internal;
      if (region->internal) std::fill_n(region->data, region->size, std::byte{0});
      region->element = variable.element;
      region->number_bytes = variable.number_bytes;
      launch.distributed.push_back(region);
    }
  }
}

const Region* distributed_region(const Launch& launch, std::uint32_t block, Word slot) {
  const auto [rank, variable] = target_of(launch, block, slot);
  const std::size_t variables = launch.shared_slots.size();
  if (rank >= launch.cluster.count() || variable >= variables) return nullptr;
  return launch.distributed[launch.block_in(launch.cluster_of(block), rank) * variables + variable];
}

void open_cluster_barrier(const Active& a) {
  const auto has_arrived = [](const Block& block) {
    return std::ranges::all_of(block.warps,
                               [](const Warp& w) { return (w.alive & ~w.cluster_arrived) == 0; });
  };
  if (!has_arrived(a.block)) return;
  std::vector<Block*> members;
  for (Block& block : a.blocks) {
    if (a.launch.cluster_of(block.index) != a.launch.cluster_of(a.block.index)) continue;
    if (!has_arrived(block)) return;
    if (block.alive > 0) members.push_back(&block);
  }
  if (members.empty()) return;

  a.events.notify<&Listener::on_cluster_barrier>(a.lanes(), ClusterStep::open);
  for (Block* block : members) {
    for (Warp& warp : block->warps) {
      warp.cluster_released |= std::exchange(warp.cluster_arrived, 0);
      pass_cluster_barrier(a, *block, warp, lanes_where(warp.at_barrier, [&](unsigned lane) {
                             return a.program().code[warp.pc[lane]].op == Op::cluster_barrier;
                           }));
    }
  }
}

Handler handlers::cluster_barrier(const Instruction& i) {
  if (i.mode == Mode::arrive) {
    return [](Active& a) {
      a.warp.cycle_search.synced_in_block |= a.mask;
      a.warp.cluster_arrived |= a.mask;
      a.warp.move(a.mask, a.pc + 1);
      a.events.notify<&Listener::on_cluster_barrier>(a.lanes(), ClusterStep::arrive);
      open_cluster_barrier(a);
    };
  }
  return [](Active& a) {
    a.warp.at_barrier |= a.mask;
    pass_cluster_barrier(a, a.block, a.warp, a.mask & a.warp.cluster_released);
  };
}

// A rank that the cluster lacks gives an address in no variable.
Handler handlers::map_rank(const Instruction& /*i*/) {
  return [](Active& a) {
    each(a, [&](Word address, Word rank) {
      const auto [from, variable] = target_of(a.launch, a.block.index, slot_of(address));
      rank &= low_bits(32);
      if (rank == from) return address;
      const bool exists =
          rank < a.launch.cluster.count() && variable < a.launch.shared_slots.size();
      const Word slot = !exists ? window::shared_slots - 1
                        : rank == a.launch.rank_of(a.block.index)
                            ? a.launch.shared_slots[variable]
                            : window::shared_slots + rank * window::slots_per_rank + variable;
      return address + (slot - slot_of(address)) * window::shared_slot;
    });
  };
}

Handler handlers::rank_of(const Instruction& /*i*/) {
  return [](Active& a) {
    each(a,
         [&](Word address) { return target_of(a.launch, a.block.index, slot_of(address)).rank; });
  };
}

}  // namespace atomlab::sim
