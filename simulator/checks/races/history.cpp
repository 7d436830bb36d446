#include "checks/races/history.hpp"

#include <algorithm>
#include <tuple>

namespace atomlab::sim {
namespace {

bool supersedes(const Accessor& now, const Stamp& earlier, bool by_block) {
  return (!by_block || earlier.block == now.stamp.block) &&
         (now.stamp.same_thread(earlier) || earlier.is_quickly_known_to(now.clock));
}

}  // namespace

std::optional<Stamp> History::find_unordered(const Accessor& now, Conflict conflict,
                                             const Launch& launch) const {
  const auto counts = [&](const Stamp& s) {
    if (conflict == Conflict::across_clusters)
      return launch.cluster_of(s.block) != launch.cluster_of(now.stamp.block);
    return conflict == Conflict::always || s.block != now.stamp.block;
  };
  if (counts(latest_) && !now.follows(latest_)) return latest_;
  if (!concurrent_ || (one_block_ && !counts(latest_))) return std::nullopt;

  // After a barrier, a whole block asks the same question with the same clock.
  const std::size_t checked = concurrent_->checked_by.same_as(now.clock) ? concurrent_->checked : 0;
  bool clock_knows_all = true;
  for (std::size_t n = concurrent_->stamps.size(); n-- > checked;) {
    const Stamp& stamp = concurrent_->stamps[n];
    if (stamp.is_known_to(now.clock)) continue;
    if (counts(stamp) && !now.stamp.same_thread(stamp)) return stamp;
    clock_knows_all = false;
  }
  if (clock_knows_all) {
    concurrent_->checked_by = now.clock;
    concurrent_->checked = concurrent_->stamps.size();
  }
  return std::nullopt;
}

void History::add(const Accessor& now, Word stored, bool by_block, const HappensBefore& order) {
  const bool replaces = latest_.time == 0 || supersedes(now, latest_, by_block);
  if (!replaces) {
    if (!concurrent_) concurrent_ = std::make_shared<Concurrent>();
    if (concurrent_.use_count() > 1) concurrent_ = std::make_shared<Concurrent>(*concurrent_);
    if (!concurrent_->is_final) concurrent_->stamps.push_back(latest_);
    if (concurrent_->stamps.size() >= concurrent_->compact_at) compact(now, by_block, order);
  }
  const bool alone = !concurrent_ || concurrent_->stamps.empty();
  one_value_ = alone || (one_value_ && value_ == stored);
  one_block_ = alone || (one_block_ && latest_.block == now.stamp.block);
  value_ = stored;
  latest_ = now.stamp;
}

void History::compact(const Accessor& now, bool by_block, const HappensBefore& order) {
  std::vector<Stamp>& stamps = concurrent_->stamps;
  const auto unreleased =
      std::ranges::find_if(stamps, [&](const Stamp& s) { return order.is_never_released(s); });
  if (unreleased != stamps.end()) {
    *concurrent_ = {.stamps = {*unreleased}, .is_final = true};
    return;
  }
  std::erase_if(stamps, [&](const Stamp& s) { return supersedes(now, s, by_block); });
  // Of one thread's accesses, only its last is needed.
  std::ranges::sort(stamps, {},
                    [](const Stamp& s) { return std::tuple(s.block, s.thread, ~s.time); });
  stamps.erase(std::ranges::unique(stamps, &Stamp::same_thread).begin(), stamps.end());
  concurrent_->compact_at = std::max<std::size_t>(8, 2 * stamps.size());
  concurrent_->checked = 0;
}

}  // namespace atomlab::sim
