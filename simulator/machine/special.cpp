// The instructions that ask where a thread or an address is.

#include "machine/cycle_detection.hpp"
#include "machine/handlers.hpp"
#include "machine/load_store.hpp"

namespace atomlab::sim {
namespace {

constexpr Word cycles_per_step = 50;

template <class Value>
void set_each(const Active& a, Value value) {
  for_all_lanes(a.mask, [value, &result = a.out(0)](unsigned lane) { result[lane] = value(lane); });
}

void set_all(const Active& a, Word value) {
  set_each(a, [=](unsigned /*lane*/) { return value; });
}

void read_thread_index(const Active& a) {
  const Extent& block = a.launch.block;
  const unsigned first = a.warp.index * warp_size, axis = a.instruction->axis;
  if (block.size[0] == block.count())
    return set_each(a, [=](unsigned lane) { return axis == 0 ? first + lane : 0; });
  set_each(a, [&](unsigned lane) { return block.coordinate(first + lane, axis); });
}

Word allocated_shared_bytes(const Launch& launch) {
  const Word unit = launch.device.architecture >= 80 ? 128 : 256;
  return round_up(launch.static_shared_bytes + launch.shared[window::dynamic_slot].size, unit);
}

void read(Active& a) {
  using enum Special;
  const Launch& launch = a.launch;
  const unsigned axis = a.instruction->axis;
  switch (a.instruction->special) {
    case tid: return read_thread_index(a);
    case ntid: return set_all(a, launch.block.size[axis]);
    case ctaid: return set_all(a, launch.grid.coordinate(a.block.index, axis));
    case nctaid: return set_all(a, launch.grid.size[axis]);
    case laneid: return set_each(a, [](unsigned n) { return n; });
    case lanemask_eq: return set_each(a, lane_bit);
    case lanemask_lt: return set_each(a, low_bits);
    case lanemask_le: return set_each(a, [](unsigned n) { return low_bits(n + 1); });
    case lanemask_gt: return set_each(a, [](unsigned n) { return ~low_bits(n + 1); });
    case lanemask_ge: return set_each(a, [](unsigned n) { return ~low_bits(n); });
    case warpid: return set_all(a, a.warp.index);
    case nwarpid: return set_all(a, launch.device.threads_per_multiprocessor / warp_size);
    case smid: return set_all(a, a.block.index % launch.device.multiprocessors);
    case nsmid: return set_all(a, launch.device.multiprocessors);
    case clock:
      restart_cycle_search(a.warp);
      return set_all(a, a.steps * cycles_per_step >> 32 * axis);
    case dynamic_smem_size: return set_all(a, launch.shared[0].size);
    case total_smem_size: return set_all(a, allocated_shared_bytes(launch));
    case aggr_smem_size:
      return set_all(a, allocated_shared_bytes(launch) + launch.device.reserved_shared());
    case cluster_ctaid:
      return set_all(a, launch.cluster.coordinate(launch.rank_of(a.block.index), axis));
    case cluster_nctaid: return set_all(a, launch.cluster.size[axis]);
    case cluster_ctarank: return set_all(a, launch.rank_of(a.block.index));
    case cluster_nctarank: return set_all(a, launch.cluster.count());
    case clusterid:
      return set_all(a, launch.clusters().coordinate(launch.cluster_of(a.block.index), axis));
    case nclusterid: return set_all(a, launch.clusters().size[axis]);
    case is_explicit_cluster: return set_all(a, launch.has_explicit_cluster ? 1 : 0);
    case envreg1: return set_all(a, launch.grid_workspace >> 32);
    case gridid: return set_all(a, launch.number);
    case envreg2: return set_all(a, launch.grid_workspace);
    case zero: return set_all(a, 0);
  }
}

}  // namespace

Handler handlers::read_special(const Instruction& /*i*/) { return read; }

Handler handlers::active_mask(const Instruction& /*i*/) {
  return [](Active& a) { set_all(a, a.mask); };
}

// Only shared memory has addresses of its own. The other spaces use the generic ones.
Handler handlers::convert_address(const Instruction& i) {
  if (i.space != Space::shared) return move(i);
  return [](Active& a) {
    const Word base = a.instruction->mode == Mode::to ? 0 : window::shared;
    each_densely(a, [=](Word address) { return (address & low_bits(32)) + base; });
  };
}

Handler handlers::test_space(const Instruction& /*i*/) {
  return [](Active& a) {
    const bool takes_others = a.instruction->name.ends_with("::cluster");
    each(a, [&](Word address) {
      const Space space = a.memory.address_space.space_of(address);
      const bool is_anothers =
          space == Space::shared &&
          (address & low_bits(32)) >= window::shared_slots * window::shared_slot;
      return space == a.instruction->space && (takes_others || !is_anothers);
    });
  };
}

}  // namespace atomlab::sim
