#include "checks/races/history.hpp"

#include <algorithm>
#include <tuple>

namespace atomlab::sim {
namespace {

bool supersedes(const Accessor& now, const Epoch& earlier, bool by_block) {
  return (!by_block || earlier.block == now.epoch.block) &&
         (now.epoch.same_thread(earlier) || earlier.is_quickly_known_to(now.clock));
}

}  // namespace

std::optional<Epoch> History::find_unordered(const Accessor& now, Conflict conflict,
                                             const Launch& launch) const {
  const auto counts = [&](const Epoch& s) {
    if (conflict == Conflict::across_clusters)
      return launch.cluster_of(s.block) != launch.cluster_of(now.epoch.block);
    return conflict == Conflict::always || s.block != now.epoch.block;
  };
  if (counts(latest_) && !now.follows(latest_)) return latest_;
  if (!concurrent_ || (one_block_ && !counts(latest_))) return std::nullopt;

  // After a barrier, a whole block asks the same question with the same clock.
  const std::size_t checked = concurrent_->checked_by.same_as(now.clock) ? concurrent_->checked : 0;
  bool clock_knows_all = true;
  for (std::size_t n = concurrent_->epochs.size(); n-- > checked;) {
    const Epoch& epoch = concurrent_->epochs[n];
    if (epoch.is_known_to(now.clock)) continue;
    if (counts(epoch) && !now.epoch.same_thread(epoch)) return epoch;
    clock_knows_all = false;
  }
  if (clock_knows_all) {
    concurrent_->checked_by = now.clock;
    concurrent_->checked = concurrent_->epochs.size();
  }
  return std::nullopt;
}

void History::add(const Accessor& now, Word stored, bool by_block, const HappensBefore& order) {
  const bool replaces = latest_.time == 0 || supersedes(now, latest_, by_block);
  if (!replaces) {
    if (!concurrent_) concurrent_ = std::make_shared<Concurrent>();
    if (concurrent_.use_count() > 1) concurrent_ = std::make_shared<Concurrent>(*concurrent_);
    if (!concurrent_->is_final) concurrent_->epochs.push_back(latest_);
    if (concurrent_->epochs.size() >= concurrent_->compact_at) compact(now, by_block, order);
  }
  const bool alone = !concurrent_ || concurrent_->epochs.empty();
  one_value_ = alone || (one_value_ && value_ == stored);
  one_block_ = alone || (one_block_ && latest_.block == now.epoch.block);
  value_ = stored;
  latest_ = now.epoch;
}

void History::compact(const Accessor& now, bool by_block, const HappensBefore& order) {
  std::vector<Epoch>& epochs = concurrent_->epochs;
  const auto unreleased =
      std::ranges::find_if(epochs, [&](const Epoch& s) { return order.is_never_released(s); });
  if (unreleased != epochs.end()) {
    *concurrent_ = {.epochs = {*unreleased}, .is_final = true};
    return;
  }
  std::erase_if(epochs, [&](const Epoch& s) { return supersedes(now, s, by_block); });
  // Only each thread's last access is needed.
  std::ranges::sort(epochs, {},
                    [](const Epoch& s) { return std::tuple(s.block, s.thread, ~s.time); });
  epochs.erase(std::ranges::unique(epochs, &Epoch::same_thread).begin(), epochs.end());
  concurrent_->compact_at = std::max<std::size_t>(8, 2 * epochs.size());
  concurrent_->checked = 0;
}

}  // namespace atomlab::sim
