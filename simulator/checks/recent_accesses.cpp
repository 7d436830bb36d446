#include "checks/recent_accesses.hpp"

#include <algorithm>
#include <ranges>

#include "checks/evidence.hpp"
#include "checks/idioms.hpp"

namespace atomlab::sim {
namespace {

constexpr std::size_t entries_kept = 1024;  // of each kind
constexpr std::size_t waits_tried = 16;

}  // namespace

void RecentAccesses::on_launch(const Launch& launch) {
  launch_ = &launch;
  for (Ring& ring : rings_) ring.added = 0;
  barriers_ = {};
  step_ = 0;
}

RecentAccesses::Entry& RecentAccesses::add(Kind kind) {
  Ring& ring = rings_[kind];
  const std::size_t place = ring.added++ % entries_kept;
  return place < ring.entries.size() ? ring.entries[place] : ring.entries.emplace_back();
}

void RecentAccesses::on_access(const Access& access) {
  const bool is_plain = at(access.lanes.pc).order == Order::plain;
  ++step_;
  access.for_each_region(access.lanes.mask, [&](const Region& region, Mask lanes) {
    Entry& entry = add(is_plain                        ? plain
                       : region.space == Space::shared ? strong_shared
                                                       : strong_global);
    entry.lanes = access.lanes;
    entry.lanes.mask = lanes;
    entry.step = step_;
    entry.region = &region;
    entry.barriers = barriers_[access.lanes.block];
    entry.writers = access.writers();
    entry.stale = access.stale();
    entry.changed = is_plain || !access.writes ? 0 : lanes_where(lanes, [&](unsigned n) {
      return access.before[n] != access.after[n];
    });
    for_all_lanes(lanes, [&](unsigned n) { entry.offsets[n] = access.offsets[n]; });
  });
}

void RecentAccesses::on_fence(const Lanes& lanes) {
  add(fences) = {.lanes = lanes, .step = ++step_, .barriers = barriers_[lanes.block]};
}

LaneAccess RecentAccesses::lane_access(const Access& access, unsigned lane) {
  return {access.lanes.pc,
          access.lanes.thread(lane),
          step_,
          barriers_[access.lanes.block],
          &access.region(lane),
          static_cast<std::uint32_t>(access.offsets[lane]),
          access.size};
}

template <class Wanted>
std::vector<LaneAccess> RecentAccesses::find_all(std::initializer_list<Kind> among,
                                                 std::uint32_t block, Word from, Word to,
                                                 Wanted wanted, std::size_t most) const {
  std::vector<LaneAccess> found;
  for (const Kind kind : among) {
    const Ring& ring = rings_[kind];
    const std::size_t before = found.size();
    for (Word n = ring.added;
         n > 0 && ring.added - n < entries_kept && found.size() - before < most;) {
      const Entry& entry = ring.entries[--n % entries_kept];
      if (entry.step <= from) break;
      if (entry.lanes.block != block || entry.step > to) continue;
      for_each_lane(entry.lanes.mask, [&](unsigned lane) {
        const LaneAccess access{entry.lanes.pc,
                                entry.lanes.thread(lane),
                                entry.step,
                                entry.barriers,
                                entry.region,
                                entry.offsets[lane],
                                at(entry.lanes.pc).type.bytes(),
                                has_lane(entry.changed, lane),
                                has_lane(entry.stale, lane)};
        if (wanted(access, has_lane(entry.writers, lane))) found.push_back(access);
      });
    }
  }
  std::ranges::stable_sort(found, std::greater{}, &LaneAccess::step);
  return found;
}

std::optional<LaneAccess> RecentAccesses::find_before(const LaneAccess& later, Pc place,
                                                      ThreadId thread) const {
  Word kept_from = 0;
  for (const Kind kind : {strong_shared, strong_global, fences}) {
    const Ring& ring = rings_[kind];
    if (ring.added > entries_kept && (kind != strong_shared || thread.block == later.thread.block))
      kept_from = std::max(kept_from, ring.entries[ring.added % entries_kept].step);
  }
  const auto is_it = [&](const LaneAccess& access, bool /*wrote*/) {
    return access.thread == thread && access.overlaps(later) && at(access.pc).op == at(place).op &&
           at(access.pc).location == at(place).location;
  };
  const Kind kind = at(place).order == Order::plain        ? plain
                    : later.region->space == Space::shared ? strong_shared
                                                           : strong_global;
  const std::vector<LaneAccess> found =
      find_all({kind}, thread.block, kept_from, later.step, is_it, 1);
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::set<Pc> RecentAccesses::reads_before(const LaneAccess& write) const {
  const auto is_same = [&](const LaneAccess& access, bool /*wrote*/) {
    return access.thread == write.thread && access.overlaps(write);
  };
  std::set<Pc> reads;
  for (const LaneAccess& access : find_all({plain, strong_shared, strong_global},
                                           write.thread.block, 0, write.step - 1, is_same, 4)) {
    if (at(access.pc).op == Op::store || access.changed) break;
    if (at(access.pc).op == Op::load) reads.insert(access.pc);
  }
  return reads;
}

bool RecentAccesses::may_wait(const LaneAccess& read) {
  const auto [known, is_new] = waits_.try_emplace({&at(read.pc), read.changed});
  if (is_new) known->second = Idioms(launch_->program, read.pc).may_wait(read.changed);
  return known->second;
}

std::vector<LaneAccess> RecentAccesses::claims_held(const LaneAccess& access) {
  const auto is_own_write = [&](const LaneAccess& other, bool wrote) {
    return wrote && other.thread == access.thread && !other.overlaps(access);
  };
  std::vector<LaneAccess> claims, later_writes;
  for (const LaneAccess& write : find_all({strong_shared, strong_global}, access.thread.block, 0,
                                          access.step - 1, is_own_write, waits_tried)) {
    const bool was_freed =
        std::ranges::any_of(later_writes, [&](const LaneAccess& w) { return w.overlaps(write); });
    if (!was_freed && write.changed && is_one_of(at(write.pc).mode, Mode::cas, Mode::exch) &&
        may_wait(write))
      claims.push_back(write);
    later_writes.push_back(write);
  }
  return claims;
}

bool RecentAccesses::has_lost_claim(const LaneAccess& loser,
                                    const std::vector<LaneAccess>& claims) const {
  return std::ranges::any_of(claims, [&](const LaneAccess& claim) {
    const auto is_look = [&](const LaneAccess& access, bool /*wrote*/) {
      return access.thread == loser.thread && access.overlaps(claim);
    };
    const std::vector<LaneAccess> looks =
        find_all({plain, strong_shared, strong_global}, loser.thread.block, claim.step - 1,
                 loser.step - 1, is_look, 1);
    return !looks.empty() && at(looks[0].pc).reads_memory() && !looks[0].changed &&
           !looks[0].is_stale;
  });
}

// What one end of a link is missing. The end is sound if `orders` holds of the atomic, or of a
// fence between `from` and `to`. The atomic is either `from` or `to`.
Missing RecentAccesses::missing_at(const LaneAccess& atomic, bool (*orders)(Order),
                                   const LaneAccess& from, const LaneAccess& to,
                                   bool across) const {
  const auto is_wide = [&](Pc pc) { return !across || spans_blocks(at(pc).scope); };
  if (!is_wide(atomic.pc)) return Missing::scope;
  if (orders(at(atomic.pc).order)) return Missing::nothing;
  const auto is_between = [&](const LaneAccess& fence, bool /*wrote*/) {
    const Instruction& i = at(fence.pc);
    const bool is_for_this =
        orders(i.order) && !i.on_mbarrier &&
        (i.space != Space::shared || to.region->written_space() == Space::shared);
    return is_for_this && from.leads_to(fence) && fence.leads_to(to) &&
           (fence.thread == atomic.thread || i.is_sc_fence());
  };
  const std::vector<LaneAccess> between =
      find_all({fences}, atomic.thread.block, from.step, to.step, is_between);
  if (std::ranges::any_of(between, is_wide, &LaneAccess::pc)) return Missing::nothing;
  return between.empty() ? Missing::order : Missing::scope;
}

std::optional<Link> RecentAccesses::link_between(const LaneAccess& earlier,
                                                 const LaneAccess& later) {
  const bool across = earlier.thread.block != later.thread.block;
  const auto is_wait = [&](const LaneAccess& read, bool /*wrote*/) {
    return !read.is_stale && !at(read.pc).out.empty() && !read.overlaps(later) &&
           read.leads_to(later) && may_wait(read);
  };
  const auto waits = across ? find_all({strong_global}, later.thread.block, earlier.step,
                                       later.step, is_wait, waits_tried)
                            : find_all({strong_shared, strong_global}, later.thread.block,
                                       earlier.step, later.step, is_wait, waits_tried);
  for (const LaneAccess& wait : waits | std::views::take(waits_tried)) {
    const auto is_signal = [&](const LaneAccess& write, bool wrote) {
      const Instruction& i = at(write.pc);
      const bool tells =
          wrote ? write.changed || i.op == Op::store : i.is_cas() && releases(i.order);
      return tells && !write.is_stale && write.overlaps(wait) && earlier.leads_to(write) &&
             write.thread != wait.thread;
    };
    const std::vector<LaneAccess> signals = find_all(
        {strong_shared, strong_global}, earlier.thread.block, earlier.step, wait.step, is_signal);
    if (signals.empty()) continue;
    const auto writer_lacks = [&](const LaneAccess& signal) {
      if (at(signal.pc).is_cas() && !signal.changed) return Missing::write;
      return missing_at(signal, releases, earlier, signal, across);
    };
    const auto sound = std::ranges::find(signals, Missing::nothing, writer_lacks);
    const LaneAccess& signal = sound != signals.end() ? *sound : signals.back();
    Link link{.signal = site_of(*launch_, signal.pc, signal.thread),
              .wait = site_of(*launch_, wait.pc, wait.thread),
              .cell = cell_at(*wait.region, wait.offset, wait.size, wait.thread.block),
              .writer = writer_lacks(signal),
              .reader = missing_at(wait, acquires, wait, later, across),
              .is_lock = wait.changed && is_one_of(at(wait.pc).mode, Mode::cas, Mode::exch)};
    if (link.writer != Missing::nothing || link.reader != Missing::nothing) return link;
  }
  return std::nullopt;
}

}  // namespace atomlab::sim
