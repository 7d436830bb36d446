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

Deed RecentAccesses::deed_of(const Access& access, unsigned lane) {
  return {access.lanes.pc,
          access.lanes.thread(lane),
          step_,
          barriers_[access.lanes.block],
          &access.region(lane),
          static_cast<std::uint32_t>(access.offsets[lane]),
          access.size};
}

template <class Wanted>
std::vector<Deed> RecentAccesses::deeds(std::initializer_list<Kind> among, std::uint32_t block,
                                        Word from, Word to, Wanted wanted, std::size_t most) const {
  std::vector<Deed> found;
  for (const Kind kind : among) {
    const Ring& ring = rings_[kind];
    const std::size_t before = found.size();
    for (Word n = ring.added;
         n > 0 && ring.added - n < entries_kept && found.size() - before < most;) {
      const Entry& entry = ring.entries[--n % entries_kept];
      if (entry.step <= from) break;
      if (entry.lanes.block != block || entry.step > to) continue;
      for_each_lane(entry.lanes.mask, [&](unsigned lane) {
        const Deed deed{entry.lanes.pc,
                        entry.lanes.thread(lane),
                        entry.step,
                        entry.barriers,
                        entry.region,
                        entry.offsets[lane],
                        at(entry.lanes.pc).type.bytes(),
                        has_lane(entry.changed, lane),
                        has_lane(entry.stale, lane)};
        if (wanted(deed, has_lane(entry.writers, lane))) found.push_back(deed);
      });
    }
  }
  std::ranges::stable_sort(found, std::greater{}, &Deed::step);
  return found;
}

std::optional<Deed> RecentAccesses::find_before(const Deed& later, Pc place,
                                                ThreadId thread) const {
  Word kept_from = 0;
  for (const Kind kind : {strong_shared, strong_global, fences}) {
    const Ring& ring = rings_[kind];
    if (ring.added > entries_kept && (kind != strong_shared || thread.block == later.thread.block))
      kept_from = std::max(kept_from, ring.entries[ring.added % entries_kept].step);
  }
  const auto is_it = [&](const Deed& deed, bool /*wrote*/) {
    return deed.thread == thread && deed.overlaps(later) && at(deed.pc).op == at(place).op &&
           at(deed.pc).location == at(place).location;
  };
  const Kind kind = at(place).order == Order::plain        ? plain
                    : later.region->space == Space::shared ? strong_shared
                                                           : strong_global;
  const std::vector<Deed> found = deeds({kind}, thread.block, kept_from, later.step, is_it, 1);
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::set<Pc> RecentAccesses::reads_before(const Deed& write) const {
  const auto is_same = [&](const Deed& deed, bool /*wrote*/) {
    return deed.thread == write.thread && deed.overlaps(write);
  };
  std::set<Pc> reads;
  for (const Deed& deed : deeds({plain, strong_shared, strong_global}, write.thread.block, 0,
                                write.step - 1, is_same, 4)) {
    if (at(deed.pc).op == Op::store || deed.changed) break;
    if (at(deed.pc).op == Op::load) reads.insert(deed.pc);
  }
  return reads;
}

bool RecentAccesses::may_wait(const Deed& read) {
  const auto [known, is_new] = waits_.try_emplace({&at(read.pc), read.changed});
  if (is_new) known->second = Idioms(launch_->program, read.pc).may_wait(read.changed);
  return known->second;
}

std::vector<Deed> RecentAccesses::claims_held(const Deed& deed) {
  const auto is_own_write = [&](const Deed& other, bool wrote) {
    return wrote && other.thread == deed.thread && !other.overlaps(deed);
  };
  std::vector<Deed> claims, later_writes;
  for (const Deed& write : deeds({strong_shared, strong_global}, deed.thread.block, 0,
                                 deed.step - 1, is_own_write, waits_tried)) {
    const bool was_freed =
        std::ranges::any_of(later_writes, [&](const Deed& w) { return w.overlaps(write); });
    if (!was_freed && write.changed && is_one_of(at(write.pc).mode, Mode::cas, Mode::exch) &&
        may_wait(write))
      claims.push_back(write);
    later_writes.push_back(write);
  }
  return claims;
}

bool RecentAccesses::has_lost_claim(const Deed& loser, const std::vector<Deed>& claims) const {
  return std::ranges::any_of(claims, [&](const Deed& claim) {
    const auto is_look = [&](const Deed& deed, bool /*wrote*/) {
      return deed.thread == loser.thread && deed.overlaps(claim);
    };
    const std::vector<Deed> looks = deeds({plain, strong_shared, strong_global}, loser.thread.block,
                                          claim.step - 1, loser.step - 1, is_look, 1);
    return !looks.empty() && at(looks[0].pc).reads_memory() && !looks[0].changed &&
           !looks[0].is_stale;
  });
}

// What one end lacks. It is right if the atomic itself `orders`, or if a fence that does lies
// between `from` and `to`, of which the atomic is one.
Missing RecentAccesses::lack_of(const Deed& atomic, bool (*orders)(Order), const Deed& from,
                                const Deed& to, bool across) const {
  const auto is_wide = [&](Pc pc) { return !across || spans_blocks(at(pc).scope); };
  if (!is_wide(atomic.pc)) return Missing::scope;
  if (orders(at(atomic.pc).order)) return Missing::nothing;
  const auto is_between = [&](const Deed& fence, bool /*wrote*/) {
    const Instruction& i = at(fence.pc);
    const bool is_for_this =
        orders(i.order) && !i.on_mbarrier &&
        (i.space != Space::shared || to.region->written_space() == Space::shared);
    return is_for_this && from.leads_to(fence) && fence.leads_to(to) &&
           (fence.thread == atomic.thread || i.is_sc_fence());
  };
  const std::vector<Deed> between =
      deeds({fences}, atomic.thread.block, from.step, to.step, is_between);
  if (std::ranges::any_of(between, is_wide, &Deed::pc)) return Missing::nothing;
  return between.empty() ? Missing::order : Missing::scope;
}

std::optional<Link> RecentAccesses::link_between(const Deed& earlier, const Deed& later) {
  const bool across = earlier.thread.block != later.thread.block;
  const auto is_wait = [&](const Deed& read, bool /*wrote*/) {
    return !read.is_stale && !at(read.pc).out.empty() && !read.overlaps(later) &&
           read.leads_to(later) && may_wait(read);
  };
  const auto waits = across ? deeds({strong_global}, later.thread.block, earlier.step, later.step,
                                    is_wait, waits_tried)
                            : deeds({strong_shared, strong_global}, later.thread.block,
                                    earlier.step, later.step, is_wait, waits_tried);
  for (const Deed& wait : waits | std::views::take(waits_tried)) {
    const auto is_signal = [&](const Deed& write, bool wrote) {
      const Instruction& i = at(write.pc);
      const bool tells =
          wrote ? write.changed || i.op == Op::store : i.is_cas() && releases(i.order);
      return tells && !write.is_stale && write.overlaps(wait) && earlier.leads_to(write) &&
             write.thread != wait.thread;
    };
    const std::vector<Deed> signals = deeds({strong_shared, strong_global}, earlier.thread.block,
                                            earlier.step, wait.step, is_signal);
    if (signals.empty()) continue;
    const auto writer_lacks = [&](const Deed& signal) {
      if (at(signal.pc).is_cas() && !signal.changed) return Missing::write;
      return lack_of(signal, releases, earlier, signal, across);
    };
    const auto sound = std::ranges::find(signals, Missing::nothing, writer_lacks);
    const Deed& signal = sound != signals.end() ? *sound : signals.back();
    Link link{.signal = site_of(*launch_, signal.pc, signal.thread),
              .wait = site_of(*launch_, wait.pc, wait.thread),
              .cell = cell_at(*wait.region, wait.offset, wait.size, wait.thread.block),
              .writer = writer_lacks(signal),
              .reader = lack_of(wait, acquires, wait, later, across),
              .is_lock = wait.changed && is_one_of(at(wait.pc).mode, Mode::cas, Mode::exch)};
    if (link.writer != Missing::nothing || link.reader != Missing::nothing) return link;
  }
  return std::nullopt;
}

}  // namespace atomlab::sim
