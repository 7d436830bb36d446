#include "report/exchange.hpp"

#include <concepts>
#include <stdexcept>
#include <tuple>
#include <type_traits>

namespace atomlab::sim {
namespace {

// The binding does not compile unless it names as many members as the type has.
#define ATOMLAB_MEMBERS(Struct, ...)                      \
  template <class T>                                      \
    requires std::same_as<std::remove_const_t<T>, Struct> \
  auto members_of(T& whole) {                             \
    auto& [__VA_ARGS__] = whole;                          \
    return std::tie(__VA_ARGS__);                         \
  }

ATOMLAB_MEMBERS(Type, kind, bits, pair)
ATOMLAB_MEMBERS(Index, number, coordinates, extent)
ATOMLAB_MEMBERS(ThreadPlace, block, thread)
ATOMLAB_MEMBERS(Cell, region, space, block, offset, size, region_size, is_element)
ATOMLAB_MEMBERS(Value, bits, type, unset)
ATOMLAB_MEMBERS(Operation, access, op, mode, order, scope, is_volatile, bytes, mnemonic)
ATOMLAB_MEMBERS(Diagnosis, cause, kernel_went_on, in_library, cell, value, farthest,
                blocks_not_started, quoted, use)
ATOMLAB_MEMBERS(StreamName, kind, number)
ATOMLAB_MEMBERS(Agent, kind, name, stream, in_graph)
ATOMLAB_MEMBERS(Site, file, line, access, thread, what, who, agent)
ATOMLAB_MEMBERS(Finding, kind, severity, kernel, message, why, fix, lesson, sites, count, diagnosis,
                link, calls, use, replay, flags)
ATOMLAB_MEMBERS(Link, signal, wait, cell, writer, reader, is_lock)
ATOMLAB_MEMBERS(Replay, launch, schedule, rerun)
ATOMLAB_MEMBERS(Staleness, missed, link, is_polled, through_read_only_cache, why)
ATOMLAB_MEMBERS(RerunCounts, launches, runs)
ATOMLAB_MEMBERS(Touch, cell, before, after)
ATOMLAB_MEMBERS(TraceLane, lane, cell, before, after, touch, newest, missed, failed)
ATOMLAB_MEMBERS(TraceStep, step, folded_before, launch, kernel, block, warp, file, line, access,
                operation, lanes, what, blocks, stale, follows_unseen_change)
ATOMLAB_MEMBERS(ExploredOutcome, schedule, ending, memory, output, replay, end, changes,
                cells_changed)
ATOMLAB_MEMBERS(Exploration, launch, kernel, complete, reason, states, outcomes, threads, limit,
                allowed, graph, graph_limit)
ATOMLAB_MEMBERS(StateGraph::Place, file, line, what)
ATOMLAB_MEMBERS(StateGraph::Thread, pose, place)
ATOMLAB_MEMBERS(StateGraph::Event, thread, place, cell, before, after, failed, is_stale, operands)
ATOMLAB_MEMBERS(StateGraph::Move, turns, events, to)
ATOMLAB_MEMBERS(StateGraph::State, threads, memory, moves, ending)
ATOMLAB_MEMBERS(StateGraph::Ending, end, output, is_wrong, judgement)
ATOMLAB_MEMBERS(StateGraph, is_weak, threads, cells, places, opening, states, endings)
ATOMLAB_MEMBERS(Counts, launches, threads, accesses, global_atomics, shared_atomics)
ATOMLAB_MEMBERS(FailedCall, name, error, job, mistake)
ATOMLAB_MEMBERS(Refusal, reason, limit)
ATOMLAB_MEMBERS(LaunchProgress, launch, kernel, blocks, blocks_ended)
ATOMLAB_MEMBERS(Record, counts, findings, trace, exploration, suppressed, unread_sources,
                failed_calls, refusal, refused, reruns, unchecked_launches, unfinished)
ATOMLAB_MEMBERS(Turn, thread, back, is_fence)
ATOMLAB_MEMBERS(Schedule, kind, seed, weak, turns, room)
ATOMLAB_MEMBERS(Settings, schedule, check, checks_atomic_data, trace, explore, launch, rerun_steps,
                weak_reruns, rerun, kernels, launches_per_kernel, trace_steps, trace_repeats,
                trace_accesses, for_page, trace_thread, trace_warp, max_memory_mib, max_threads,
                max_steps, max_states, max_seconds)
ATOMLAB_MEMBERS(CheckRequest, settings, sources)
#undef ATOMLAB_MEMBERS

// Numbers take seven bits to a byte, because a long trace is mostly small ones.
class ExchangeWriter {
 public:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      auto number = static_cast<std::uint64_t>(value);
      for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
      bytes += static_cast<char>(number);
    } else if constexpr (requires { value.size(); }) {
      put(value.size());
      for (const auto& item : value) put(item);
    } else {
      std::apply([this](const auto&... member) { (this->put(member), ...); }, members_of(value));
    }
  }
  void put(const std::string& text) {
    put(text.size());
    bytes += text;
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  void put(const Sources::Files::value_type& file) {
    put(file.first);
    put(file.second);
  }

  std::string bytes;
};

class ExchangeReader {
 public:
  explicit ExchangeReader(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  T whole() {
    T value;
    get(value);
    require(rest_.empty());
    return value;
  }

 private:
  static void require(bool holds) {
    if (!holds) throw std::runtime_error("the data to or from the simulated program is damaged");
  }
  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(!rest_.empty() && shift < 64);
      const auto byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
  }
  std::size_t count() {
    const std::uint64_t items = number();
    require(items <= rest_.size());
    return items;
  }

  template <class T>
  void get(T& value) {
    if constexpr (std::is_scalar_v<T>) {
      value = static_cast<T>(number());
    } else {
      std::apply([this](auto&... member) { (this->get(member), ...); }, members_of(value));
    }
  }
  void get(std::string& text) {
    const std::size_t size = count();
    text = rest_.substr(0, size);
    rest_.remove_prefix(size);
  }
  template <class T>
  void get(std::optional<T>& value) {
    if (number() != 0) get(value.emplace());
  }
  template <class T, std::size_t Size>
  void get(std::array<T, Size>& items) {
    require(number() == Size);
    for (T& item : items) get(item);
  }
  template <class T>
  void get(std::vector<T>& items) {
    for (std::size_t left = count(); left > 0; --left) get(items.emplace_back());
  }
  void get(Sources::Files& files) {
    for (std::size_t left = count(); left > 0; --left) {
      std::string name;
      get(name);
      get(files[name]);
    }
  }

  std::string_view rest_;
};

template <class T>
std::string encoded(const T& value) {
  ExchangeWriter writer;
  writer.put(value);
  return std::move(writer.bytes);
}

}  // namespace

std::string encode(const CheckRequest& request) { return encoded(request); }
std::string encode(const Record& record) { return encoded(record); }

CheckRequest decode_request(std::string_view bytes) {
  return ExchangeReader(bytes).whole<CheckRequest>();
}

Record decode_record(std::string_view bytes) { return ExchangeReader(bytes).whole<Record>(); }

}  // namespace atomlab::sim
