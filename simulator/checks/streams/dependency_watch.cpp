#include "checks/streams/dependency_watch.hpp"

#include <algorithm>

namespace atomlab::sim {

EarlyThreads::EarlyThreads(const Launch& launch)
    : launch_(launch), can_signal_(launch.has_instruction([](const Instruction& i) {
        return i.op == Op::fence || acquires(i.order) || i.polled;
      })) {}

void EarlyThreads::on_dependency(const Lanes& lanes, DependencyStep step) {
  BlockState& block = blocks_[lanes.block];
  if (step == DependencyStep::wait) block.waited[lanes.warp] |= lanes.mask;
  if (step == DependencyStep::trigger) block.has_triggered_early |= among(lanes) != 0;
}

void EarlyThreads::on_access(const Access& access) {
  const Lanes& lanes = access.lanes;
  const Instruction& i = launch_.program.code[lanes.pc];
  if (!can_signal_ || i.order == Order::plain) return;
  BlockState& block = blocks_[lanes.block];
  Mask& waited = block.waited[lanes.warp];
  Mask& learners = acquires(i.order) || i.polled ? waited : block.heard[lanes.warp];
  for_each_lane(lanes.mask, [&](unsigned lane) {
    std::set<Word>& signals = access.region(lane).space == Space::shared ? block.signals : signals_;
    const Word cell = access.address(lane) / sizeof(Word);
    if (!i.out.empty() && !has_lane(waited, lane) && signals.contains(cell))
      learners |= lane_bit(lane);
    if (has_lane(waited & access.writers(), lane)) signals.insert(cell);
  });
}

void EarlyThreads::on_fence(const Lanes& lanes) {
  BlockState& block = blocks_[lanes.block];
  block.waited[lanes.warp] |= block.heard[lanes.warp] & lanes.mask;
}

void EarlyThreads::on_arrive(const Lanes& lanes, Word barrier) {
  if (among(lanes) != lanes.mask) blocks_[lanes.block].barriers.insert(barrier);
}

void EarlyThreads::on_barrier(const BarrierCompletion& completion) {
  BlockState& block = blocks_[completion.arrivals[0].block];
  const auto instruction = [&](const Lanes& l) -> auto& { return launch_.program.code[l.pc]; };
  const auto has_waited = [&](const Lanes& lanes) {
    return instruction(lanes).mode != Mode::arrive && among(lanes) != lanes.mask;
  };
  const bool is_numbered = instruction(completion.arrivals[0]).op == Op::barrier;
  const bool passes_on = (is_numbered && block.barriers.erase(completion.barrier) > 0) ||
                         (completion.whole_block && block.has_waited()) ||
                         std::ranges::any_of(completion.arrivals, has_waited);
  for (const Lanes& lanes : completion.arrivals) {
    block.heard[lanes.warp] |= completion.whole_block && block.heard != ByWarp{} ? lanes.mask : 0;
    if (passes_on && instruction(lanes).mode != Mode::arrive)
      block.waited[lanes.warp] |= lanes.mask;
  }
}

void EarlyThreads::on_cluster_barrier(const Lanes& lanes, ClusterStep step) {
  const std::uint32_t cluster = launch_.cluster_of(lanes.block);
  if (step == ClusterStep::arrive && among(lanes) != lanes.mask) clusters_.insert(cluster);
  if (step == ClusterStep::wait && clusters_.contains(cluster))
    blocks_[lanes.block].waited[lanes.warp] |= lanes.mask;
}

void EarlyThreads::on_block_end(std::uint32_t block) {
  const BlockState& state = blocks_[block];
  has_block_that_waited_first_ |= state.has_waited() && !state.has_triggered_early;
  blocks_.erase(block);
}

void TriggerReleases::on_access(const Lanes& lanes, bool& is_released) {
  if (is_released) blocks_[lanes.block].by_warp[lanes.warp].insert(&is_released);
}

void TriggerReleases::on_wide_fence(const Lanes& lanes) {
  BlockState& block = blocks_[lanes.block];
  if ((lanes.mask & ~block.triggered[lanes.warp]) == 0) return;
  block.by_warp.erase(lanes.warp);
  block.before_barrier.clear();
}

void TriggerReleases::on_barrier(const BarrierCompletion& completion) {
  BlockState& block = blocks_[completion.arrivals[0].block];
  for (auto& [warp, unfenced] : block.by_warp) block.before_barrier.merge(unfenced);
  block.by_warp.clear();
}

void TriggerReleases::on_block_end(std::uint32_t block) {
  BlockState& state = blocks_[block];
  for (auto& [warp, unfenced] : state.by_warp) state.before_barrier.merge(unfenced);
  for (bool* is_released : state.before_barrier) *is_released = false;
  blocks_.erase(block);
}

}  // namespace atomlab::sim
