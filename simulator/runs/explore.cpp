// A depth-first search over whose turn is next, and what its read returns. Threads and listeners
// are restored from copies, and memory by undoing its journal. A state that has been seen is not
// searched again.

#include "runs/explore.hpp"

#include <map>
#include <unordered_map>

#include "checks/evidence.hpp"
#include "checks/weak/weak_memory.hpp"
#include "machine/journal.hpp"
#include "runs/graph_recorder.hpp"
#include "schedule/turns.hpp"
#include "sim/settings.hpp"

namespace atomlab::sim {
namespace {

constexpr std::size_t max_snapshot_bytes = std::size_t{1} << 30;
constexpr std::size_t listener_bytes = std::size_t{64} << 10;  // a guess
constexpr std::size_t cells_shown = 12;

class Explorer {
 public:
  Explorer(const Launch& launch, Memory& memory, std::uint64_t max_states,
           const Observers& observers)
      : launch_(launch),
        memory_(memory),
        max_states_(max_states),
        observers_(observers),
        listeners_(observers.listeners),
        journal_(memory) {
    if (launch.weak_memory) listeners_.push_back(&weak_.emplace(launch));
    if (observers.wants_graph) listeners_.push_back(&graph_.emplace(launch));
  }
  Explorer(const Explorer&) = delete;
  Explorer& operator=(const Explorer&) = delete;
  ~Explorer() { journal_.undo_to(0); }

  Exploration run() {
    const Word warps = launch_.grid.count() * ((launch_.block.count() + warp_size - 1) / warp_size);
    const std::size_t snapshot_bytes =
        warps * (launch_.rows * sizeof(Row) + launch_.shared_bytes +
                 warp_size * (launch_.kernel.frame_size + sizeof(Thread))) +
        listener_bytes;
    for (Listener* listener : listeners_) listener->on_launch(launch_);
    visit(Machine(launch_, memory_, listeners_, weak_ ? &*weak_ : nullptr), begin_turns);

    while (!path_.empty() && result_.limit == SearchLimit::none) {
      Node& node = path_.back();
      if (node.tried == node.choices.size()) {
        path_.pop_back();
        continue;
      }
      try {
        take_next_turn(path_.size() - 1);
      } catch (const CannotSimulate&) {
        if (!launch_.deadline.has_passed()) throw;
      }
      if (seen_.size() > max_states_) {
        stop_at(SearchLimit::states, max_states_);
      } else if (path_.size() * snapshot_bytes > max_snapshot_bytes) {
        stop_at(SearchLimit::depth, path_.size());
      } else if (launch_.deadline.has_passed()) {
        stop_at(Deadline::interrupted ? SearchLimit::interruption : SearchLimit::time,
                launch_.deadline.seconds);
      }
      if (++turns_ % 4096 == 0) observers_.on_states(seen_.size(), max_states_);
    }
    result_.complete = result_.limit == SearchLimit::none;
    result_.states = seen_.size();
    if (graph_) graph_->finish(result_);
    return result_;
  }

 private:
  struct Node {
    Machine machine;
    std::vector<std::any> listeners;
    std::vector<Turn> choices;
    std::size_t journal_size;
    GraphRecorder::Id id;
    std::size_t tried = 0;
  };

  void take_next_turn(std::size_t depth) {
    Node& node = path_[depth];
    journal_.undo_to(node.journal_size);
    for (std::size_t n = 0; n < listeners_.size() && node.tried > 0; ++n)
      listeners_[n]->restore(node.listeners[n]);
    const Turn turn = node.choices[node.tried++];
    if (graph_) graph_->leave(node.id, turn);
    unsigned older = 0;
    const bool last = node.tried == node.choices.size() && !weak_;
    visit(last ? std::move(node.machine) : Machine(node.machine),
          [&](Machine& machine) { take_turn(machine, turn, older); });
    if (turn.back < older)
      path_[depth].choices.push_back({turn.thread, std::uint8_t(turn.back + 1)});
  }

  Schedule schedule_so_far() const {
    Schedule schedule{.kind = Schedule::replay, .weak = launch_.weak_memory};
    for (const Node& node : path_) schedule.turns.push_back(node.choices[node.tried - 1]);
    return schedule;
  }

  void stop_at(SearchLimit limit, std::uint64_t allowed) {
    result_.limit = limit;
    result_.allowed = allowed;
  }

  template <class Advance>
  void visit(Machine machine, Advance advance) {
    std::optional<Fault::Kind> fault;
    try {
      advance(machine);
    } catch (const KernelStopped& stopped) {
      fault = stopped.kind;
    }
    observers_.after_turn([this] { return schedule_so_far(); });
    const GraphRecorder::Id id = states_reached_;
    if (!fault) {  // a kernel that has been stopped has no fingerprint
      const auto [known, is_new] = seen_.try_emplace(machine.fingerprint(), id);
      if (!is_new) {
        if (graph_) graph_->return_to(known->second);
        return;
      }
    }
    ++states_reached_;
    if (graph_) graph_->arrive(machine);
    std::vector<Turn> choices = fault ? std::vector<Turn>{} : next_turns(machine);
    if (choices.empty()) {
      const std::uint32_t outcome = add_outcome(machine, end_of(machine, fault));
      if (graph_) graph_->end(id, outcome);
      return;
    }
    std::vector<std::any> saved;
    if (choices.size() > 1 || weak_) {
      for (const Listener* listener : listeners_) saved.push_back(listener->save());
    }
    path_.push_back(
        {std::move(machine), std::move(saved), std::move(choices), journal_.stores().size(), id});
  }

  // Returns its number.
  std::uint32_t add_outcome(const Machine& machine, KernelEnd end) {
    std::map<Word, const Memory::Undo*> first_stores;
    for (const Memory::Undo& store : journal_.stores()) {
      if (!store.region->internal && !store.region->on_heap && !store.region->owner)
        first_stores.try_emplace(store.region->base + store.offset, &store);
    }
    ExploredOutcome outcome{.output = machine.output(), .end = end};
    Word key = mix(std::hash<std::string>{}(outcome.output), static_cast<Word>(end));
    for (const auto& [address, store] : first_stores) {
      const Word value = load_bytes(store->region->data + store->offset, store->size);
      if (value == store->before) continue;
      key = mix(mix(key, address), value);
      if (++outcome.cells_changed > cells_shown) continue;
      const Region& region = *store->region;
      const Instruction& i = launch_.program.code[store->pc];
      outcome.changes.push_back({cell_at(region, store->offset, store->size, 0),
                                 value_in(region, store->before, i), value_in(region, value, i)});
    }
    const auto [known, is_new] = outcome_numbers_.try_emplace(key, result_.outcomes.size());
    if (is_new) {
      outcome.replay = schedule_so_far();
      result_.outcomes.push_back(std::move(outcome));
    }
    return known->second;
  }

  const Launch& launch_;
  Memory& memory_;
  std::uint64_t max_states_;
  const Observers& observers_;
  std::optional<WeakMemory> weak_;
  std::optional<GraphRecorder> graph_;
  std::vector<Listener*> listeners_;
  Journal journal_;
  std::uint64_t turns_ = 0;
  std::vector<Node> path_;
  GraphRecorder::Id states_reached_ = 0;
  std::unordered_map<Word, GraphRecorder::Id> seen_;  // by fingerprint
  std::unordered_map<Word, std::uint32_t> outcome_numbers_;
  Exploration result_;
};

}  // namespace

KernelEnd end_of(const Machine& machine, std::optional<Fault::Kind> fault) {
  if (!fault) return machine.some_gave_up() ? KernelEnd::gave_up : KernelEnd::finished;
  return is_one_of(*fault, Fault::stuck, Fault::deadlock) ? KernelEnd::stuck : KernelEnd::fault;
}

Exploration explore(const Launch& launch, Memory& memory, std::uint64_t max_states,
                    const Observers& observers) {
  const Word threads = launch.grid.count() * launch.block.count();
  Exploration result;
  if (threads > max_threads_in_turns) {
    result.limit = SearchLimit::threads;
    result.allowed = max_threads_in_turns;
    result.graph_limit = GraphLimit::threads;
  } else {
    if (max_states == 0) max_states = threads <= 8 ? 1'000'000 : 20'000;
    result = Explorer(launch, memory, max_states, observers).run();
  }
  result.threads = threads;
  result.kernel = demangle(launch.kernel.name);
  return result;
}

}  // namespace atomlab::sim
