#include "checks/weak/weak_memory.hpp"

#include "machine/atomic_result.hpp"

#include <algorithm>
#include <ranges>

#include "machine/active.hpp"

namespace atomlab::sim {
namespace {

constexpr std::size_t max_observers = 16;

bool are_morally_strong(const Instruction& a, ThreadId x, const Instruction& b, ThreadId y) {
  return a.order != Order::plain && b.order != Order::plain &&
         (x.block == y.block || (spans_blocks(a.scope) && spans_blocks(b.scope)));
}

}  // namespace

bool WeakMemory::Store::must_be_seen_by(const Clock& clock, std::optional<ThreadId> thread) const {
  const auto follows = [&](const Epoch& s) { return s.id() == thread || s.is_known_to(clock); };
  return is_settled || follows(writer) || std::ranges::any_of(observers, follows);
}

WeakMemory::Lines& WeakMemory::lines_of(const Access& access, unsigned lane) {
  return access.region(lane).space == Space::shared ? state_.shared[access.lanes.block]
                                                    : state_.global;
}

WeakMemory::Line* WeakMemory::find_line(const Access& access, unsigned lane) {
  Lines& lines = lines_of(access, lane);
  const auto found = lines.find(access.address(lane) / line_bytes);
  return found == lines.end() ? nullptr : &found->second;
}

WeakMemory::WeakMemory(const Launch& launch)
    : launch_(&launch),
      orders_only_by_sc_fences_(!launch.has_instruction([](const Instruction& i) {
        if (i.op == Op::fence) return !i.is_sc_fence() || i.scope < Scope::device;
        return i.order != Order::plain && i.order != Order::relaxed;
      })),
      state_{HappensBefore(launch, HappensBefore::FenceOrder::as_run)} {}

// A stale atomic precedes, in coherence order, the stores that it missed, so the read-modify-writes
// among them have read from it. If the atomic ends a release pattern, it is too late to let their
// threads acquire the release. Only a fence.sc is safe, since its own order has done so already.
bool WeakMemory::may_precede(const Access& access, unsigned lane, const Store& missed) const {
  if (orders_only_by_sc_fences_ || launch_->program.code[missed.pc].op == Op::store) return true;
  const auto block = state_.releasers.find(access.lanes.block);
  const unsigned thread = access.lanes.thread(lane).thread;
  return block == state_.releasers.end() ||
         (!block->second.contains({thread, any_address}) &&
          !block->second.contains({thread, access.address(lane)}));
}

void WeakMemory::on_fence(const Lanes& lanes) {
  state_.order.fence(lanes);
  for_each_lane(orders_only_by_sc_fences_ ? 0 : lanes.mask, [&](unsigned lane) {
    state_.releasers[lanes.block].emplace(lanes.thread(lane).thread, any_address);
  });
}

void WeakMemory::choose(const Access& access, Misses& misses) {
  const Instruction& i = *access.active->instruction;
  if (i.op == Op::atomic && (i.elements() > 1 || i.out.empty() || i.mode == Mode::count_down ||
                             (releases(i.order) && !i.is_cas())))
    return;
  for_each_lane(access.lanes.mask, [&](unsigned lane) {
    if (const Line* line = find_line(access, lane)) choose(access, lane, *line, misses);
  });
}

// All the elements of a vector are read as of one moment.
void WeakMemory::choose(const Access& access, unsigned lane, const Line& line, Misses& misses) {
  const Instruction& i = *access.active->instruction;
  const Word operand = i.op == Op::atomic ? access.active->in(1)[lane] : 0;
  if (i.mode == Mode::add && !i.type.is_float() && extend(operand, i.type) != 0) return;
  const ThreadId id = access.lanes.thread(lane);
  const unsigned first = access.address(lane) % line_bytes, bytes = access.size * i.elements();
  auto newest_first = line | std::views::reverse |
                      std::views::filter([=](const Store& s) { return s.overlaps(first, bytes); });

  const Clock& clock = state_.order.clock_of(id);
  Moment must_see = 0;
  for (const Store& store : newest_first) {
    if (store.moment > must_see &&
        (i.non_coherent ? store.is_settled : store.must_be_seen_by(clock, id)))
      must_see = store.moment;
  }
  std::vector<const Store*> missable;
  for (const Store& store : newest_first) {
    if (store.moment > must_see) missable.push_back(&store);
  }
  if (missable.empty()) return;
  std::ranges::sort(missable, std::greater{}, &Store::moment);
  missable.erase(std::ranges::unique(missable, {}, &Store::moment).begin(), missable.end());

  Misses::Lane& miss = misses.lanes[lane];
  miss.pc = missable[0]->pc;
  miss.writer = missable[0]->writer.id();
  std::copy_n(access.data_of(access.region(lane)) + access.offsets[lane], bytes,
              miss.newest.data());
  const auto read_before = [&](const Store* oldest_missed) {
    miss.from = oldest_missed->moment;
    std::array<std::byte, line_bytes> then{};
    std::copy_n(miss.newest.data(), bytes, &then[first]);
    for (const Store& store : newest_first) {
      if (store.moment >= miss.from) store_bytes(&then[store.offset], store.size, store.before);
    }
    std::copy_n(&then[first], bytes, miss.seen.data());
  };
  if (i.op == Op::atomic) {  // an atomic that would change the value must act on the newest
    std::erase_if(missable, [&](const Store* store) {
      read_before(store);
      const Word old = load_bytes(miss.seen.data(), bytes), kept = low_bits(8 * bytes);
      if (i.is_cas() && old != (operand & kept)) return false;  // a failed CAS is only a load
      const Word result = atomic_result(i, access.region(lane).written_space(), old, operand,
                                        access.active->in(i.in.size() - 1)[lane]);
      return (result & kept) != old || releases(i.order) || !may_precede(access, lane, *store);
    });
  }
  const unsigned back = missable.empty() ? 0 : pick(missable.size(), i);
  if (back == 0) return;
  read_before(missable[back - 1]);
  misses.stale |= lane_bit(lane);
  const bool fails =
      i.is_cas() && load_bytes(miss.seen.data(), bytes) != (operand & low_bits(8 * bytes));
  if (i.op == Op::atomic && !fails) writing_back_ |= lane_bit(lane);
}

// What is ordered after a read cannot go back before a store that the read has observed.
void WeakMemory::observe(const Access& access, unsigned lane, Line& line) {
  const std::vector<Instruction>& code = launch_->program.code;
  const ThreadId id = access.lanes.thread(lane);
  const unsigned first = access.address(lane) % line_bytes;
  const Instruction& i = code[access.lanes.pc];
  // A stale atomic that writes its value back follows the store that it read, even a weak store.
  const bool has_written = has_lane(writing_back_, lane);
  Word unread = low_bits(access.size) << first;
  for (Store& store : line | std::views::reverse) {
    const Word bytes = low_bits(store.size) << store.offset;
    if ((unread & bytes) == 0 || store.moment >= access.missed_from(lane)) continue;
    unread &= ~bytes;
    if ((!has_written && !are_morally_strong(i, id, code[store.pc], store.writer.id())) ||
        store.must_be_seen_by(state_.order.clock_of(id), id))
      continue;
    store.observers.push_back(state_.order.epoch(access, lane));
    if (store.observers.size() > max_observers) {
      store.is_settled = true;
      store.observers = {};
    }
  }
}

void WeakMemory::add_store(const Access& access, unsigned lane, const Epoch& epoch) {
  Line& line = lines_of(access, lane)[access.address(lane) / line_bytes];
  const auto offset = static_cast<std::uint8_t>(access.address(lane) % line_bytes);
  const auto is_of_cell = [&](const Store& s) {
    return s.offset == offset && s.size == access.size;
  };
  line.push_back({access.moment(lane), access.before[lane], epoch, access.lanes.pc, offset,
                  static_cast<std::uint8_t>(access.size)});
  const std::size_t kept = std::ranges::count_if(line, is_of_cell);
  if (kept > missable_stores + 1) line.erase(std::ranges::find_if(line, is_of_cell));
  if (kept > missable_stores) std::ranges::find_if(line, is_of_cell)->is_settled = true;
  if (kept > missable_stores + 1 || access.region(lane).space == Space::shared) return;
  if (++state_.global_stores * 2 * sizeof(Store) >> 20 >= launch_->max_mib) {
    throw CannotSimulate("weak memory for " + demangle(launch_->kernel.name) + " takes more than " +
                             std::to_string(launch_->max_mib) + " MiB",
                         Limit::memory);
  }
}

void WeakMemory::on_access(const Access& access) {
  const Instruction& i = launch_->program.code[access.lanes.pc];
  HappensBefore& order = state_.order;
  const bool is_strong = i.order != Order::plain;
  for_each_lane(is_strong || access.writes ? access.lanes.mask : 0, [&](unsigned lane) {
    if (is_strong && i.reads_memory() && order.has_releases()) order.read(access, lane);
    if (has_lane(access.writers(), lane)) {
      add_store(access, lane, order.epoch(access, lane));
      if (order.has_releases()) order.write(access, lane);
      if (releases(i.order)) {
        state_.releasers[access.lanes.block].emplace(access.lanes.thread(lane).thread,
                                                     access.address(lane));
      }
    } else if (Line* line = find_line(access, lane)) {
      observe(access, lane, *line);
    }
  });
  writing_back_ = 0;
}

void WeakMemory::on_block_end(std::uint32_t block) {
  state_.order.end_block(block);
  state_.shared.erase(block);
  state_.releasers.erase(block);
}

// Times depend on the way to a state, so a clock counts only by the stores that it must see.
Word WeakMemory::fingerprint() const {
  struct Named {
    Word name;
    Word address;
    const Store* store;
  };
  std::vector<Named> stores;
  const auto collect = [&](const Lines& lines, Word owner) {
    for (const auto& [number, line] : lines) {
      std::array<unsigned, line_bytes> newer{};
      for (const Store& store : line | std::views::reverse) {
        const Word address = number * line_bytes + store.offset;
        stores.push_back({mix(mix(owner, address), newer[store.offset]++), address, &store});
      }
    }
  };
  collect(state_.global, no_moment);
  for (const auto& [block, lines] : state_.shared) collect(lines, block);

  Word hash = 0;  // a sum, since the order of its terms means nothing
  const auto add_clock = [&](Word name, const Clock& clock) {
    if (clock.empty()) return;
    for (const Named& each : stores) {
      if (!each.store->is_settled && each.store->must_be_seen_by(clock, {}))
        hash += mix(name, each.name);
    }
  };
  state_.order.visit_clocks(add_clock);
  const auto of_thread = [](const Epoch& s) { return mix(s.block, s.thread); };
  for (const auto& [name, address, store] : stores) {
    const Instruction& i = launch_->program.code[store->pc];
    const Word strength = i.order == Order::plain ? 0 : spans_blocks(i.scope) ? 2 : 1;
    hash += mix(mix(mix(name, store->before), of_thread(store->writer)),
                2 * strength + Word{store->is_settled});
    for (const Epoch& observer : store->observers) hash += mix(~name, of_thread(observer));
    for (const Moment moment : {store->moment, no_moment}) {
      const Word version = mix(name, moment == no_moment);
      state_.order.visit_released(
          address, store->size, moment,
          [&](Word which, const Clock& clock) { add_clock(mix(version, which), clock); });
    }
  }
  return hash;
}

}  // namespace atomlab::sim
