#include "checks/races/shadow.hpp"

#include <algorithm>
#include <utility>

#include "checks/races/conflict.hpp"

namespace atomlab::sim {

Packing::Packing(Word blocks, Word threads_in_block)
    : block_shift_(std::bit_width(std::max<Word>(threads_in_block, warp_size) - 1)) {
  constexpr unsigned least_bits = std::bit_width(page_bytes);  // for a History's number
  const unsigned thread_bits = block_shift_ + std::bit_width(blocks - 1);
  time_shift_ = std::clamp(thread_bits, least_bits, 31U);
  thread_mask_ = low_bits(time_shift_);
  last_time_ = thread_bits > time_shift_ ? 0 : low_bits(32 - time_shift_);
}

std::optional<Epoch> Plane::last_access(std::size_t cell, const Packing& packing,
                                        std::uint32_t first_block) const {
  if (latest[cell] == 0) return std::nullopt;
  return packing.is_epoch(latest[cell]) ? packing.unpack(latest[cell], first_block)
                                        : histories[latest[cell] - 1].latest();
}

WarpAccess::WarpAccess(const Where& where, const What& what, HappensBefore& order, Sink& sink)
    : where_(where),
      what_(what),
      order_(order),
      sink_(sink),
      instruction_(what.program.code[what.place]),
      packing_(where.packing),
      reach_(order.reach()),
      first_thread_(packing_.thread(where.is_shared ? 0 : what.access.lanes.block,
                                    what.access.lanes.warp * warp_size)),
      time_(what.signal == 0 && !what.by_block && packing_.fits(what.times.now)
                ? packing_.time(what.times.now)
                : 0),
      after_barrier_(packing_.time(Word{what.times.last_barrier} + 1)) {}

Accessor WarpAccess::accessor(unsigned lane) const {
  const ThreadId id = what_.access.lanes.thread(lane);
  return {{id.block, id.thread, what_.signal, what_.times.now}, order_.clock_of(id)};
}

Epoch WarpAccess::unpack(Packed epoch) const {
  return packing_.unpack(epoch, where_.is_shared ? what_.access.lanes.block : 0);
}

// What the plane's latest store left in a cell that has no History.
Word WarpAccess::value_in(const Plane& plane, std::size_t cell, unsigned lane) const {
  if (plane.values.empty()) return what_.access.before[lane];
  return load_bytes(&plane.values[cell << plane.shift], 1U << plane.shift);
}

// Saves the page's bytes as they were before this access, which has already changed them.
void WarpAccess::keep_values(Plane& plane, unsigned lane) const {
  const Access& access = what_.access;
  const Region& region = access.region(lane);
  // A block's variables can share a page, but every allocation begins one.
  const Word first = (where_.is_shared ? where_.base : 0) + access.offsets[lane] - byte_of(lane);
  const Word size = where_.is_shared ? access.shared_bytes : region.size;
  const std::byte* const data = where_.is_shared ? access.shared : region.data;
  plane.values.resize(page_bytes);
  where_.shadow.bytes += page_bytes;
  std::copy_n(data + first, std::min(page_bytes, size - first), plane.values.data());
  for (unsigned n = warp_size; n-- > 0;) {
    if ((access.lanes.mask & lane_bit(n)) == 0) continue;
    const Word at = Word(access.data_of(access.region(n)) + access.offsets[n]) - Word(data + first);
    if (at < std::min(page_bytes, size - first))
      store_bytes(&plane.values[at], access.size, access.before[n]);
  }
}

Plane& WarpAccess::own_plane(Page& page, unsigned lane) {
  const auto known = std::ranges::find_if(page, [&](const Plane& plane) {
    return plane.pc == what_.place && plane.writes == what_.writes;
  });
  if (known != page.end()) return *known;
  const Access& access = what_.access;
  const bool shares_writing = what_.writes && std::ranges::any_of(page, &Plane::writes);
  page.reserve(page.size() + 1);
  page.push_back({.pc = what_.place,
                  .shift = static_cast<std::uint8_t>(std::countr_zero(access.size)),
                  .writes = what_.writes,
                  .only_block = access.lanes.block,
                  .latest = std::vector<Packed>(page_bytes / access.size)});
  where_.shadow.bytes += sizeof(Plane) + page.back().latest.size() * sizeof(Packed);
  for (Plane& plane : page) {
    if (shares_writing && plane.values.empty() && what_.program.code[plane.pc].op == Op::store)
      keep_values(plane, lane);
  }
  return page.back();
}

bool WarpAccess::check_cell(const Plane& plane, std::size_t cell, unsigned lane,
                            Conflict conflict) {
  const Accessor now = accessor(lane);
  // To count one more case of a known race is not worth the joins that were deferred.
  if (now.clock.is_deferred() && sink_.has_race_between(plane.pc, what_.place)) return false;

  std::optional<Epoch> earlier;
  std::optional<Word> value;
  if (const Packed latest = plane.latest[cell]; packing_.is_epoch(latest)) {
    for (const Packed epoch : {latest, plane.witness.empty() ? 0 : plane.witness[cell]}) {
      if (!earlier && epoch != 0 && !now.follows(unpack(epoch))) earlier = unpack(epoch);
    }
    value = value_in(plane, cell, lane);
  } else {
    earlier = plane.histories[latest - 1].find_unordered(now, conflict, what_.launch);
    value = plane.histories[latest - 1].only_value();
  }
  if (!earlier) return false;
  if (const Instruction& other = what_.program.code[plane.pc];
      other.on_mbarrier && other.op == Op::store && earlier->is_init_known_to(now.clock))
    return false;

  bool same_value = false;
  if (value && instruction_.op == Op::store && what_.program.code[plane.pc].op == Op::store) {
    const std::size_t theirs = cell << plane.shift, ours = byte_of(lane),
                      both = std::max(theirs, ours);
    const Word differ =
        *value >> 8 * (both - theirs) ^ what_.access.after[lane] >> 8 * (both - ours);
    same_value = (differ & low_bits(8 * std::min(1U << plane.shift, what_.access.size))) == 0;
  }
  sink_.on_race(plane.pc, *earlier, what_, lane, same_value);
  return true;
}

void WarpAccess::check(const Plane& plane, unsigned lane, Conflict conflict) {
  const auto is_ordered = [&](Packed epoch) {
    return epoch == 0 || (packing_.is_epoch(epoch) &&
                          follows_simply(epoch, packing_.apart(epoch, first_thread_ + lane)));
  };
  const std::size_t byte = byte_of(lane), last = (byte + what_.access.size - 1) >> plane.shift;
  for (std::size_t cell = byte >> plane.shift; cell <= last; ++cell) {
    if (is_ordered(plane.latest[cell]) &&
        (plane.witness.empty() || is_ordered(plane.witness[cell])))
      continue;
    if (check_cell(plane, cell, lane, conflict)) return;  // an access counts once
  }
}

// No barrier or fence reaches the cache that a non-coherent load reads through.
void WarpAccess::check_for_any_write(const Plane& plane, unsigned lane) {
  const std::size_t byte = byte_of(lane), last = (byte + what_.access.size - 1) >> plane.shift;
  for (std::size_t cell = byte >> plane.shift; cell <= last; ++cell) {
    if (const auto earlier = plane.last_access(cell, packing_, 0))
      return sink_.on_race(plane.pc, *earlier, what_, lane, false);
  }
}

void WarpAccess::add_to_history(Plane& plane, std::size_t cell, unsigned lane) {
  static const Clock nothing;
  Packed& latest = plane.latest[cell];
  if (latest == 0 || packing_.is_epoch(latest)) {
    History& history = plane.histories.emplace_back();
    where_.shadow.bytes += sizeof(History);
    const Packed witness = plane.witness.empty() ? 0 : std::exchange(plane.witness[cell], 0);
    for (const Packed epoch : {witness, latest}) {
      if (epoch != 0)
        history.add({unpack(epoch), nothing}, value_in(plane, cell, lane), false, order_);
    }
    latest = plane.histories.size();
  }
  // A signal supersedes no other thread's access, since acquiring it need not acquire all that its
  // thread knew. An atomic does not search a deferred clock, since other atomics never query it.
  const Accessor now = accessor(lane);
  const bool stands_alone =
      what_.signal != 0 || (is_atomic(instruction_) && now.clock.is_deferred());
  plane.histories[latest - 1].add({now.epoch, stands_alone ? nothing : now.clock},
                                  what_.access.cell(lane).after, what_.by_block, order_);
}

bool WarpAccess::supersedes(Packed epoch, Apart apart, unsigned lane) const {
  if (follows_simply(epoch, apart)) return true;
  if (apart > reach_) return false;
  const Clock& clock = accessor(lane).clock;
  return !(is_atomic(instruction_) && clock.is_deferred()) &&
         unpack(epoch).is_quickly_known_to(clock);
}

// The cell's latest access is not ordered before this one, so either it or the witness must stay.
void WarpAccess::add_beside(Plane& plane, std::size_t cell, unsigned lane) {
  if (instruction_.op == Op::store)
    return add_to_history(plane, cell, lane);  // only a History tracks values
  if (plane.witness.empty()) {
    plane.witness.resize(plane.latest.size());
    where_.shadow.bytes += plane.witness.size() * sizeof(Packed);
  }
  const Packed thread = first_thread_ + lane, latest = plane.latest[cell],
               witness = plane.witness[cell];
  const Apart from_witness = packing_.apart(witness, thread),
              from_latest = packing_.apart(latest, thread);
  const bool needs_witness = witness != 0 && !supersedes(witness, from_witness, lane);
  if (needs_witness && std::max(from_witness, from_latest) <= reach_)
    return add_to_history(plane, cell, lane);
  if (!needs_witness || from_latest >= from_witness) plane.witness[cell] = latest;
  plane.latest[cell] = time_ | thread;
}

void WarpAccess::add(Plane& plane, unsigned lane) {
  const std::size_t cell = byte_of(lane) >> plane.shift;
  const Packed latest = plane.latest[cell], thread = first_thread_ + lane;
  if (time_ == 0 || (latest != 0 && !packing_.is_epoch(latest))) {
    add_to_history(plane, cell, lane);
  } else if (latest == 0 || supersedes(latest, packing_.apart(latest, thread), lane)) {
    plane.latest[cell] = time_ | thread;
  } else {
    add_beside(plane, cell, lane);
  }
}

// Most accesses need only the next two functions. These work from copies of the members, which the
// compiler can keep in registers, and leave every other case to check() and add().

bool WarpAccess::follows_all_simply(const Plane& plane, Mask lanes) const {
  if (1U << plane.shift < what_.access.size) return false;
  const Packing packing = packing_;
  const Packed other_block = packing.least_difference(Apart::in_grid);
  const Row& offsets = what_.access.offsets;
  bool is_unordered = false;
  for (const std::vector<Packed>* epochs : {&plane.latest, &plane.witness}) {
    if (epochs->empty()) break;
    for_all_lanes(lanes, [&, cells = epochs->data(), shift = plane.shift, base = where_.base,
                          first = first_thread_, after_barrier = after_barrier_](unsigned lane) {
      const Packed epoch = cells[(base + offsets[lane]) % page_bytes >> shift];
      const Packed differ = packing.difference(epoch, first + lane);
      is_unordered |=
          epoch != 0 && (!packing.is_epoch(epoch) ||
                         (differ != 0 && (differ >= other_block || epoch >= after_barrier)));
    });
  }
  return !is_unordered;
}

// Adds the lanes up to the first that is not simple, and returns the rest.
Mask WarpAccess::add_simply(Plane& plane, Mask lanes) const {
  if (time_ == 0 || !plane.histories.empty()) return lanes;
  const Packing packing = packing_;
  const Packed other_block = packing.least_difference(Apart::in_grid);
  const Packed out_of_reach =
      reach_ == Apart::in_grid ? ~Packed{0} : packing.least_difference(Apart(int(reach_) + 1));
  const Packed first = time_ | first_thread_;
  const Word base = where_.base, after_barrier = after_barrier_;
  const unsigned shift = plane.shift;
  const Word* const offsets = what_.access.offsets.data();
  Packed* const latest = plane.latest.data();
  Packed* const witness = plane.witness.empty() ? nullptr : plane.witness.data();
  for (; lanes != 0; lanes &= lanes - 1) {
    const std::size_t cell = (base + offsets[first_lane(lanes)]) % page_bytes >> shift;
    const Packed now = first + first_lane(lanes), old = latest[cell];
    const Packed differ = packing.difference(old, now);
    if (old != 0 && differ != 0 && (differ >= other_block || old >= after_barrier)) {
      if (witness == nullptr || differ < out_of_reach) break;
      const Packed kept = witness[cell], from_kept = packing.difference(kept, now);
      const bool is_farther =
          from_kept >= other_block
              ? differ < other_block
              : from_kept >= warp_size && differ < warp_size && kept >= after_barrier;
      if (kept == 0 || !is_farther) witness[cell] = old;
    }
    latest[cell] = now;
  }
  return lanes;
}

void WarpAccess::check_and_add(Page& page, Mask lanes) {
  const Access& access = what_.access;
  const auto is_behind_barrier = [&](const Plane& plane) {
    return plane.only_block == access.lanes.block && plane.newest <= what_.times.last_barrier;
  };
  const auto conflict_with = [&](const Plane& plane) {
    if ((!plane.writes && !what_.writes) || is_behind_barrier(plane)) return Conflict::never;
    const Instruction& other = what_.program.code[plane.pc];
    if (what_.checks_atomic_data && pass_data(other, instruction_)) return Conflict::always;
    const Conflict conflict = conflict_between(other, instruction_);
    return conflict != Conflict::always && where_.is_shared ? Conflict::never : conflict;
  };

  Plane& own = own_plane(page, first_lane(lanes));
  for (const Plane& plane : page) {
    if (instruction_.non_coherent && plane.writes) {
      for_each_lane(lanes, [&](unsigned lane) { check_for_any_write(plane, lane); });
      continue;
    }
    const Conflict conflict = &plane == &own ? Conflict::never : conflict_with(plane);
    if (conflict == Conflict::never || follows_all_simply(plane, lanes)) continue;
    for_each_lane(lanes, [&](unsigned lane) { check(plane, lane, conflict); });
  }

  if (where_.is_shared && !own.histories.empty() && is_behind_barrier(own)) {  // a fresh start
    std::ranges::fill(own.latest, 0);
    std::ranges::fill(own.witness, 0);
    own.histories.clear();
  }
  own.newest = std::max(own.newest, what_.times.now);
  if (own.only_block != access.lanes.block) own.only_block = Plane::many_blocks;
  const auto keep_value = [&](unsigned lane) {
    store_bytes(&own.values[byte_of(lane)], access.size, access.after[lane]);
  };
  const Conflict conflict = conflict_with(own);
  if (conflict == Conflict::never)
    return for_each_lane(add_simply(own, lanes), [&](unsigned lane) { add(own, lane); });
  // A store's plane has no witnesses, so add_simply() stops at the first lane that might race.
  if (instruction_.op == Op::store) {
    const Mask rest = add_simply(own, lanes);
    if (!own.values.empty()) for_each_lane(lanes & ~rest, keep_value);
    lanes = rest;
  }
  for_each_lane(lanes, [&](unsigned lane) {  // the lanes may race with one another
    check(own, lane, conflict);
    add(own, lane);
    if (!own.values.empty()) keep_value(lane);
  });
}

void WarpAccess::check_and_add(Mask lanes) {
  const auto page_of = [&](unsigned lane) {
    return (where_.base + what_.access.offsets[lane]) / page_bytes;
  };
  Word differ = 0;
  for_all_lanes(
      lanes, [&, first = page_of(first_lane(lanes))](unsigned n) { differ |= page_of(n) ^ first; });
  while (lanes != 0) {
    const Word page = page_of(first_lane(lanes));
    Mask rest = differ == 0 ? 0 : lanes;
    while (rest != 0 && page_of(first_lane(rest)) == page) rest &= rest - 1;
    check_and_add(where_.shadow.page(page), lanes & ~rest);
    lanes = rest;
  }
}

}  // namespace atomlab::sim
