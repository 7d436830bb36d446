#include "checks/races/happens_before.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

namespace atomlab::sim {
namespace {

constexpr std::size_t block_level = 0;

// In a loop that may be waiting, only this many writes after a fence are signals. Otherwise a clock
// would grow with every pass.
constexpr std::uint32_t signals_in_wait_loops = 4;

// Whether the instruction accesses an mbarrier that no other block can reach.
bool is_on_own_mbarrier(const Launch& launch, const Instruction& i) {
  return i.on_mbarrier && i.op != Op::fence && launch.distributed.empty();
}

// Visits the cells of the given sizes that share a byte with an access.
template <class Visit>
void for_each_cell(unsigned sizes, Word address, Word bytes, Visit visit) {
  for_each_lane(sizes, [&](unsigned bit) {
    const Word size = Word{1} << bit;
    for (Word at = address & ~(size - 1); at < address + bytes; at += size)
      visit(ReleaseSequences::cell(at, size));
  });
}

Clock raised(Clock clock, ThreadId id, Clock::Time time) {
  if (time != 0) clock.raise(thread_key(id.block, id.thread), time);
  return clock;
}

}  // namespace

HappensBefore::HappensBefore(const Launch& launch, FenceOrder fence_order, bool only_global)
    : launch_(&launch), fence_order_(fence_order), only_global_(only_global) {
  if (launch.cluster.count() == 1) {
    cluster_level_ = block_level;
  } else if (launch.cluster.count() < launch.grid.count() &&
             launch.has_instruction([&](const Instruction& i) {
               return i.scope == Scope::cluster && !is_on_own_mbarrier(launch, i);
             })) {
    device_level_ = cluster_level_ + 1;
  }

  const std::vector<Row>& constants = launch.program.constants;
  bool has_barrier = false, has_sc_fence = false;
  bool release_operation = false, other_write = false, acquire_operation = false,
       other_read = false;
  for (const Function* function : launch.functions) {
    for (Pc pc = function->begin; pc < function->end; ++pc) {
      const Instruction& i = launch.program.code[pc];
      const auto orders = [&](Apart threads) { reach_ = std::max(reach_, threads); };
      if (i.op == Op::warp_barrier || i.orders_memory) orders(Apart::in_warp);
      if (i.op == Op::barrier && (!i.in[1].constant || constants[i.in[1].row][0] != 0))
        orders(Apart::in_block);
      if (i.op == Op::cluster_barrier) {
        orders(Apart::in_grid);
        continue;
      }
      if (i.op == Op::fence || releases(i.order)) {
        has_releases_ = true;
        orders(level_of(i) == block_level ? Apart::in_block : Apart::in_grid);
      }
      uses_block_scope_ |= level_of(i) == block_level;
      has_barrier |= is_one_of(i.op, Op::barrier, Op::warp_barrier);
      has_sc_fence |= i.is_sc_fence();
      if (i.order == Order::plain) continue;
      if (i.writes_memory()) (releases(i.order) ? release_operation : other_write) = true;
      if (i.reads_memory()) (acquires(i.order) ? acquire_operation : other_read) = true;
    }
  }
  const bool mixes_scopes = uses_block_scope_ || has_cluster_level();
  keeps_released_at_ = release_operation && (other_write || mixes_scopes);
  keeps_read_at_ = acquire_operation && (other_read || mixes_scopes);
  relays_fences_ = fence_order == FenceOrder::forced && has_barrier && has_sc_fence;
}

void HappensBefore::Relay::join(const Relay& other) {
  for (std::size_t scope = 0; scope < fenced.size(); ++scope) {
    fenced[scope].join(other.fenced[scope]);
    heard[scope].join(other.heard[scope]);
  }
}

std::size_t HappensBefore::level_of(const Instruction& i) const {
  if (i.scope >= Scope::device) return device_level_;
  return i.scope == Scope::block || is_on_own_mbarrier(*launch_, i) ? block_level : cluster_level_;
}

// The level of scope at which an access is atomic. An mbarrier is atomic across the whole cluster.
std::size_t HappensBefore::strength_of(const Instruction& i) const {
  return i.on_mbarrier ? cluster_level_ : level_of(i);
}

// Whether an atomic access is morally strong with the latest write, and so may observe it.
bool HappensBefore::is_morally_strong(const ReleaseSequence& sequence, std::uint32_t block,
                                      const Instruction& i) const {
  const std::size_t level = std::min<std::size_t>(sequence.last_level, strength_of(i));
  return level == device_level_ || block == sequence.last_block ||
         (level != block_level &&
          launch_->cluster_of(block) == launch_->cluster_of(sequence.last_block));
}

bool HappensBefore::is_signal(const Access& access, unsigned lane) {
  const Instruction& i = instruction(access.lanes);
  if (i.order != Order::relaxed && i.order != Order::acquire) return false;
  const std::vector<ThreadState>& threads = block(access.lanes.block).threads;
  if (threads.empty() || !has_lane(access.writers(), lane)) return false;
  const ThreadState& state = threads[access.lanes.thread(lane).thread];
  if (state.fence[block_level].time == 0) return false;
  if (!i.polled && !i.counts_tries) return true;
  const bool takes_lock = i.polled && is_one_of(i.mode, Mode::cas, Mode::exch);
  return !takes_lock && state.signal < signals_in_wait_loops &&
         access.before[lane] != access.after[lane];
}

Epoch HappensBefore::epoch(const Access& access, unsigned lane) {
  const ThreadId id = access.lanes.thread(lane);
  Clock::Time& time = block(id.block).times.now;
  if (!is_signal(access, lane)) return {id.block, id.thread, 0, time};
  ThreadState& state = thread(id);
  state.signal = state.signal % last_signal_number + 1;
  state.signal_time = ++time;
  return {id.block, id.thread, state.signal, time};
}

HappensBefore::ThreadState& HappensBefore::thread(ThreadId id) {
  std::vector<ThreadState>& threads = block(id.block).threads;
  if (threads.empty()) threads.resize(launch_->block.count());
  return threads[id.thread];
}

void HappensBefore::learn(ThreadId id, const Clock& clock) {
  if (clock.empty()) return;
  Clock known = clock_of(id);
  known.join(clock);
  thread(id).known = known;
}

// One thread often waits for its whole block or warp and then joins a barrier, so its reads count
// too. They do not if it has since fenced at too narrow a scope, which is a different mistake.
bool HappensBefore::is_one_fence_away(const Epoch& earlier, ThreadId reader) {
  const BlockState& own = block(reader.block);
  const auto has_it = [&](const ByScope<Clock>& clocks) {
    return std::ranges::any_of(clocks, [&](const Clock& c) { return earlier.is_known_to(c); });
  };
  const auto has_read_it = [&](unsigned n) {
    const ThreadState& state = own.threads[n];
    const bool is_neighbour = n / warp_size == reader.thread / warp_size;
    const bool has_met = n == reader.thread || state.first_read <= own.times.last_barrier ||
                         (is_neighbour && state.first_read < own.times.now);
    const Clock::Time fence = state.fence[block_level].time;
    const bool is_too_narrow = fence >= state.first_read && fence > state.fence[device_level_].time;
    return has_met && !is_too_narrow && has_it(state.read);
  };
  if (own.threads.empty()) return false;
  const auto relay = own.relays.find(reader.thread);
  return has_read_it(reader.thread) ||
         std::ranges::any_of(std::views::iota(0U, unsigned(own.threads.size())), has_read_it) ||
         (!uses_block_scope_ &&
          (has_it(own.relay.heard) || (relay != own.relays.end() && has_it(relay->second.heard))));
}

void HappensBefore::read(const Access& access, unsigned lane) {
  const Instruction& i = instruction(access.lanes);
  // "red" returns nothing, so it is no read, and a fence after it acquires nothing.
  if (i.out.empty()) return;
  for_each_cell(cell_sizes_, access.address(lane), access.size, [&](Word cell) {
    receive(access.lanes.thread(lane), i, cell, access.missed_from(lane));
  });
}

void HappensBefore::receive(ThreadId id, const Instruction& i, Word cell, Moment missed) {
  BlockState& own_block = block(id.block);
  const std::size_t acquired = acquires(i.order) ? level_of(i) + 1 : 0;
  if (acquired > 0 && !own_block.read_at.empty()) {
    const auto earlier = own_block.read_at.find({cell, id.thread});
    for (std::size_t scope = acquired; earlier != own_block.read_at.end() && scope-- > 0;)
      learn(id, std::exchange(earlier->second[scope], {}));
  }
  const auto take = [&](std::size_t scope, const ReleaseSequence& sequence) {
    if (relays_fences_ && (sequence.fenced || !sequence.released.empty()))
      own_block.relays[id.thread].heard[scope].join(sequence.fenced.value_or(sequence.released));
    if (scope < acquired) return learn(id, sequence.released);
    ThreadState& state = thread(id);
    if (std::ranges::all_of(state.read, &Clock::empty)) state.first_read = own_block.times.now;
    state.read[scope].join(sequence.released);
    if (keeps_read_at_) own_block.read_at[{cell, id.thread}][scope].join(sequence.released);
  };

  const ReleaseSequence* const wide = cells_.find(cell, missed);
  if (wide != nullptr && !is_morally_strong(*wide, id.block, i)) return;
  if (wide != nullptr) take(device_level_, *wide);
  if (wide != nullptr && has_cluster_level()) {
    const ReleaseSequence* const middle = cluster(id.block).cells.find(cell, missed);
    if (middle != nullptr && middle->id == wide->id) take(cluster_level_, *middle);
  }
  const ReleaseSequence* const near =
      own_block.cells.empty() ? nullptr : own_block.cells.find(cell, missed);
  if (near == nullptr || near->id != (wide == nullptr ? 0 : wide->id)) return;
  if (wide == nullptr || acquired <= device_level_ || near->narrow || relays_fences_)
    take(block_level, *near);
}

// A store ends the release sequences of the cells that it overwrites whole. An atomic ends its
// cell's sequence only if it is not morally strong with the previous write.
void HappensBefore::end_sequences(const Access& access, unsigned lane, Moment moment) {
  const Instruction& i = instruction(access.lanes);
  const std::uint32_t index = access.lanes.block;
  if (i.op == Op::store) {
    const unsigned sizes = cell_sizes_ & (2 * access.size - 1);
    return for_each_cell(sizes, access.address(lane), access.size, [&](Word cell) {
      cells_.erase(cell, moment);
      block(index).cells.erase(cell, moment);
    });
  }
  const Word cell = ReleaseSequences::cell(access.address(lane), access.size);
  const ReleaseSequence* const sequence =
      uses_block_scope_ || has_cluster_level() ? cells_.find(cell) : nullptr;
  if (sequence == nullptr) return;
  if (!is_morally_strong(*sequence, index, i)) return cells_.erase(cell, moment);
  ReleaseSequence& continued = cells_.change(cell, moment);
  continued.last_block = index;
  continued.last_level = strength_of(i);
}

// For each scope, the latest release pattern that ends in this write.
HappensBefore::ByScope<HappensBefore::Release> HappensBefore::released_by(ThreadId id,
                                                                          const Instruction& i,
                                                                          Word cell,
                                                                          Clock::Time time) {
  BlockState& own_block = block(id.block);
  ByScope<Release> latest;
  if (releases(i.order)) {
    ByScope<Release>& kept = keeps_released_at_ ? own_block.released_at[{cell, id.thread}] : latest;
    std::fill_n(kept.begin(), level_of(i) + 1, Release{clock_of(id), time});
    latest = kept;
  } else if (const auto earlier = own_block.released_at.find({cell, id.thread});
             earlier != own_block.released_at.end()) {
    latest = earlier->second;
  }
  for (std::size_t scope = 0; scope <= device_level_ && !own_block.threads.empty(); ++scope) {
    const Release& fence = own_block.threads[id.thread].fence[scope];
    if (fence.time > latest[scope].time) latest[scope] = fence;
  }
  return latest;
}

// Must be called before `release` is added to `through`.
void HappensBefore::send_relayed(ThreadId id, std::size_t scope, const Release& release,
                                 ReleaseSequence& through) {
  BlockState& own_block = block(id.block);
  const Relay& relay = own_block.relays[id.thread];
  const bool is_the_same = relay.is_own[scope] && release.time == thread(id).fence[scope].time;
  if (is_the_same && !through.fenced) return;
  if (!through.fenced) through.fenced.emplace().absorb(through.released, nobody_key, 1);
  through.fenced->absorb(relay.fenced[scope], nobody_key, 1);
  if (!relay.is_own[scope]) through.fenced->absorb(own_block.relay.fenced[scope], nobody_key, 1);
}

void HappensBefore::write(const Access& access, unsigned lane) {
  const Instruction& i = instruction(access.lanes);
  const ThreadId id = access.lanes.thread(lane);
  const Word address = access.address(lane), cell = ReleaseSequences::cell(address, access.size);
  const Moment moment = launch_->weak_memory ? access.moment(lane) : no_moment;
  end_sequences(access, lane, moment);
  BlockState& own_block = block(id.block);
  if (i.order == Order::plain ||
      (!releases(i.order) && own_block.threads.empty() && own_block.released_at.empty()))
    return;

  const ThreadState* const own_state =
      own_block.threads.empty() ? nullptr : &own_block.threads[id.thread];
  const bool signals = own_state != nullptr && own_state->signal_time == own_block.times.now;
  const Clock::Time inits = own_state != nullptr ? own_state->inits : 0;
  const Clock::Time time = releases(i.order) || signals ? own_block.times.now++ : 0;
  const ByScope<Release> release = released_by(id, i, cell, time);
  const auto relays = [&](std::size_t scope) {
    if (!relays_fences_) return false;
    const auto own = own_block.relays.find(id.thread);
    return !own_block.relay.fenced[scope].empty() ||
           (own != own_block.relays.end() && !own->second.fenced[scope].empty());
  };
  if (release[block_level].time == 0 && !relays(block_level) && inits == 0) return;
  own_block.last_release = std::max({own_block.last_release, release[block_level].time, time, inits,
                                     relays(block_level) ? own_block.times.now : 0});

  const auto send = [&](std::size_t scope, ReleaseSequence& through) {
    if (relays(scope) || (relays_fences_ && release[scope].time != 0))
      send_relayed(id, scope, release[scope], through);
    const auto signal = [&](Clock& clock) {
      if (signals) clock.absorb({}, signal_key(id.block, id.thread, thread(id).signal), time);
    };
    if (signals && through.fenced && scope < thread(id).sc_scopes) signal(*through.fenced);
    if (inits != 0) through.released.absorb({}, inits_key(id.block, id.thread), inits);
    if (release[scope].time == 0) return;
    through.released.absorb(release[scope].known, thread_key(id.block, id.thread),
                            release[scope].time);
    signal(through.released);
  };
  cell_sizes_ |= access.size;
  std::uint64_t sequence = 0;
  if (!window::holds(window::shared, address)) {
    ReleaseSequence& wide = cells_.change(cell, moment);
    if (wide.id == 0) wide.id = ++sequences_;
    wide.last_block = id.block;
    wide.last_level = strength_of(i);
    send(device_level_, wide);
    if (has_cluster_level()) {
      ReleaseSequence& middle = cluster(id.block).cells.change(cell, moment);
      if (middle.id != wide.id) middle = {wide.id};
      send(cluster_level_, middle);
    }
    if (!uses_block_scope_) return;
    sequence = wide.id;
  }
  ReleaseSequence& near = own_block.cells.change(cell, moment);
  if (near.id != sequence) near = {sequence};
  send(block_level, near);
  near.narrow |= release[device_level_].time != release[block_level].time;
}

void HappensBefore::fence(const Lanes& lanes) {
  const Instruction& i = instruction(lanes);
  if (only_global_ && i.space == Space::shared) return;
  // Weak memory may show less than PTX allows, so there the narrow fence is a whole release.
  const bool only_inits = i.on_mbarrier && fence_order_ == FenceOrder::forced;
  for_each_lane(lanes.mask, [&](unsigned lane) {
    if (!only_inits) return fence(lanes.thread(lane), i);
    thread(lanes.thread(lane)).inits = advance(lanes.block);
  });
}

void HappensBefore::fence(ThreadId id, const Instruction& i) {
  BlockState& own_block = block(id.block);
  ThreadState& state = thread(id);
  const bool runs_in_order = i.is_sc_fence() && fence_order_ == FenceOrder::as_run;
  Relay* const relay = relays_fences_ ? &own_block.relays[id.thread] : nullptr;
  const ByScope<Clock*> fenced{
      &own_block.fenced, has_cluster_level() ? &cluster(id.block).fenced : &fenced_, &fenced_};
  const std::size_t levels = level_of(i) + 1;
  for (std::size_t scope = acquires(i.order) ? levels : 0; scope-- > 0;) {
    learn(id, std::exchange(state.read[scope], {}));
    if (runs_in_order) learn(id, *fenced[scope]);
    if (relay == nullptr || !i.is_sc_fence()) continue;
    learn(id, relay->heard[scope]);
    learn(id, own_block.relay.heard[scope]);
  }
  if (!releases(i.order)) return;
  if (i.is_sc_fence()) state.sc_scopes = std::max<std::uint32_t>(state.sc_scopes, levels);
  const Release release{clock_of(id), own_block.times.now++};
  for (std::size_t scope = 0; scope < levels; ++scope) {
    state.fence[scope] = release;
    if (runs_in_order)
      fenced[scope]->absorb(release.known, thread_key(id.block, id.thread), release.time);
    if (relay == nullptr) continue;
    relay->is_own[scope] = i.is_sc_fence();
    if (i.is_sc_fence()) relay->fenced[scope] = raised(release.known, id, release.time);
  }
  // A narrower fence does not release the signals to other blocks, so their numbers stay in use.
  if (levels > device_level_ || reach_ != Apart::in_grid) state.signal = 0;
}

void HappensBefore::join_arrivals(std::span<const Lanes> arrivals, BarrierClocks& joined) {
  BlockState& state = block(arrivals[0].block);
  const Clock::Time time = state.times.now++;
  for (const Lanes& lanes : arrivals) {
    for_each_lane(lanes.mask, [&](unsigned lane) {
      const ThreadId id = lanes.thread(lane);
      joined.known.join(state.clock_of(id.thread));
      if (const auto own = state.relays.find(id.thread); own != state.relays.end())
        joined.relay.join(own->second);
    });
  }
  for (const Lanes& lanes : arrivals) {
    if (lanes.mask == all_lanes) joined.known.raise(warp_key(lanes.block, lanes.warp), time);
    for_each_lane(lanes.mask == all_lanes ? 0 : lanes.mask, [&](unsigned lane) {
      joined.known.raise(thread_key(lanes.block, lanes.thread(lane).thread), time);
    });
  }
}

void HappensBefore::arrive(const Lanes& lanes, Word barrier) {
  join_arrivals({&lanes, 1}, block(lanes.block).arrived[barrier]);
}

void HappensBefore::barrier(const BarrierCompletion& completion) {
  const std::uint32_t index = completion.arrivals[0].block;
  BlockState& state = block(index);
  if (completion.whole_block) {  // the barrier also waited for the exit of each absent thread
    for (ThreadState& each : state.threads) state.known.join(std::exchange(each.known, {}));
    for (const auto& [thread, relay] : std::exchange(state.relays, {})) state.relay.join(relay);
    state.times.last_barrier = state.times.now++;
    state.known.raise(block_key(index), state.times.last_barrier);
    return;
  }

  BarrierClocks joined;
  std::span<const Lanes> waited = completion.arrivals;
  std::vector<Lanes> without_arrivals;
  if (instruction(waited[0]).op == Op::barrier && state.arrived.contains(completion.barrier)) {
    joined = std::move(state.arrived.extract(completion.barrier).mapped());
    std::ranges::copy_if(waited, std::back_inserter(without_arrivals),
                         [&](const Lanes& l) { return instruction(l).mode != Mode::arrive; });
    waited = without_arrivals;
  }
  if (waited.empty()) return;
  join_arrivals(waited, joined);
  for (const Lanes& lanes : waited) {
    for_each_lane(lanes.mask, [&](unsigned lane) {
      thread(lanes.thread(lane)).known = joined.known;
      if (!state.relays.empty()) state.relays[lanes.thread(lane).thread] = joined.relay;
    });
  }
}

// A relaxed arrival releases only what came before its thread's last fence.
void HappensBefore::cluster_barrier(const Lanes& lanes, ClusterStep step) {
  ClusterState& own = cluster(lanes.block);
  if (step == ClusterStep::open) {
    own.opened.absorb(std::exchange(own.arriving, {}).known, nobody_key, 1);
  } else if (step == ClusterStep::wait) {
    for_each_lane(lanes.mask, [&](unsigned lane) { learn(lanes.thread(lane), own.opened); });
  } else if (releases(instruction(lanes).order)) {
    join_arrivals({&lanes, 1}, own.arriving);
  } else {
    for_each_lane(lanes.mask, [&](unsigned lane) {
      const ThreadId id = lanes.thread(lane);
      const ThreadState& state = thread(id);
      const Release& fence = state.fence[cluster_level_];
      own.arriving.known.join(raised(fence.known, id, fence.time));
      if (state.inits != 0) own.arriving.known.raise(inits_key(id.block, id.thread), state.inits);
    });
  }
  if (step == ClusterStep::arrive) block(lanes.block).last_release = block(lanes.block).times.now;
}

void HappensBefore::end_block(std::uint32_t index) {
  if ((launch_->has_cluster_barrier || has_cluster_level()) &&
      ++cluster(index).blocks_ended == launch_->cluster.count())
    clusters_.erase(launch_->cluster_of(index));
  last_release_.resize(launch_->grid.count(), std::numeric_limits<Clock::Time>::max());
  last_release_[index] = block(index).last_release;
  blocks_.erase(index);
}

void HappensBefore::visit_clocks(const Visit& visit) const {
  enum Name : Word { known, read, fence, read_at, released_at, arrived, fenced };
  visit(fenced, fenced_);
  for (const auto& [index, state] : clusters_) visit(mix(fenced, index), state.fenced);
  for (const auto& [index, state] : blocks_) {
    const auto name = [block = index](Name kind, Word which, Word scope = 0) {
      return mix(mix(mix(kind, block), which), scope);
    };
    visit(name(fenced, 0), state.fenced);
    for (const auto& [barrier, joined] : state.arrived) visit(name(arrived, barrier), joined.known);
    for (unsigned n = 0; n < launch_->block.count(); ++n) visit(name(known, n), state.clock_of(n));
    for (std::size_t scope = 0; scope <= device_level_; ++scope) {
      for (unsigned n = 0; n < state.threads.size(); ++n) {
        const Release& release = state.threads[n].fence[scope];
        visit(name(read, n, scope), state.threads[n].read[scope]);
        visit(name(fence, n, scope), raised(release.known, {index, n}, release.time));
      }
      for (const auto& [at, clocks] : state.read_at)
        visit(name(read_at, mix(at.first, at.second), scope), clocks[scope]);
      for (const auto& [at, release] : state.released_at) {
        visit(name(released_at, mix(at.first, at.second), scope),
              raised(release[scope].known, {index, at.second}, release[scope].time));
      }
    }
  }
}

void HappensBefore::visit_released(Word address, unsigned size, Moment missed,
                                   const Visit& visit) const {
  const Word cell = ReleaseSequences::cell(address, size);
  const ReleaseSequence* const wide = cells_.find(cell, missed);
  if (wide != nullptr) visit(no_moment, wide->released);
  for (const auto& [index, state] : clusters_) {
    const ReleaseSequence* const middle = state.cells.find(cell, missed);
    if (wide != nullptr && middle != nullptr && middle->id == wide->id)
      visit(no_moment - 1 - index, middle->released);
  }
  for (const auto& [index, state] : blocks_) {
    const ReleaseSequence* const near = state.cells.find(cell, missed);
    if (near != nullptr && near->id == (wide == nullptr ? 0 : wide->id))
      visit(index, near->released);
  }
}

}  // namespace atomlab::sim
