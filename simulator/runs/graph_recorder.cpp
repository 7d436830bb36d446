#include "runs/graph_recorder.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "checks/evidence.hpp"

namespace atomlab::sim {
namespace {

constexpr std::size_t events_in_a_move = 16;  // a loop that uses up its tries makes many more

// A turn with no event, such as one in which a thread finds that it must wait, is no choice worth
// offering. This takes all of those that are due after a move.
void take_silent_turns(const StateGraph& graph, StateGraph::Move& move) {
  for (std::set<std::uint32_t> passed{move.to};;) {
    const std::vector<StateGraph::Move>& next = graph.states[move.to].moves;
    const auto silent = std::ranges::find_if(next, [&](const StateGraph::Move& m) {
      return m.events.empty() && !passed.contains(m.to);
    });
    if (silent == next.end()) return;
    move.turns.push_back(silent->turns.at(0));
    passed.insert(move.to = silent->to);
  }
}

void leave_out_silent_turns(StateGraph& graph) {
  StateGraph::Move opening;
  take_silent_turns(graph, opening);
  std::vector<StateGraph::State> kept{graph.states[opening.to]};
  std::map<std::uint32_t, std::uint32_t> numbers{{opening.to, 0}};
  for (std::size_t n = 0; n < kept.size(); ++n) {
    std::vector<StateGraph::Move> moves = std::move(kept[n].moves);
    for (StateGraph::Move& move : moves) {
      take_silent_turns(graph, move);
      const auto [known, is_new] = numbers.try_emplace(move.to, kept.size());
      if (is_new) kept.push_back(graph.states[move.to]);
      move.to = known->second;
    }
    kept[n].moves = std::move(moves);
  }
  graph.opening = std::move(opening.turns);
  graph.states = std::move(kept);
}

// None, if the atomic's result has already replaced one.
std::vector<Value> operands_of(const Access& access, unsigned lane) {
  const Active& active = *access.active;
  const Instruction& i = *active.instruction;
  if (i.op != Op::atomic || i.elements() > 1) return {};
  std::vector<Value> operands;
  for (std::size_t n = 1; n < i.in.size(); ++n) {
    if (!i.out.empty() && &active.in(n) == &active.out(0)) return {};
    operands.push_back({active.in(n)[lane] & low_bits(8 * access.size)});
  }
  return operands;
}

}  // namespace

GraphRecorder::GraphRecorder(const Launch& launch) : launch_(launch), graph_{launch.weak_memory} {
  if (launch.grid.count() * launch.block.count() > StateGraph::max_threads) {
    limit_ = GraphLimit::threads;
    return;
  }
  for (std::uint32_t block = 0; block < launch.grid.count(); ++block) {
    for (std::uint32_t thread = 0; thread < launch.block.count(); ++thread)
      graph_.threads.push_back(site_of(launch, launch.kernel.begin, {block, thread}).who);
  }
}

std::uint32_t GraphRecorder::number_of(ThreadId thread) const {
  return thread.block * launch_.block.count() + thread.thread;
}

std::uint32_t GraphRecorder::place_of(Pc pc) {
  const auto [known, is_new] = places_.try_emplace(pc, graph_.places.size());
  if (is_new) {
    const Site site = site_of(launch_, pc, {});
    graph_.places.push_back({site.file, site.line, site.what});
  }
  return known->second;
}

std::uint32_t GraphRecorder::cell_number(const Access& access, unsigned lane,
                                         const Address& address) {
  const auto known = std::ranges::find_if(cells_, [&](const KnownCell& cell) {
    return cell.address == address && cell.size == access.size;
  });
  const std::uint32_t number = known - cells_.begin();
  if (known == cells_.end()) {
    cells_.push_back({address, access.size, access.region(lane), access.lanes.pc});
    graph_.cells.push_back(cell_of(access, lane));
  }
  if (launch_.program.code[access.lanes.pc].type.is_float()) cells_[number].pc = access.lanes.pc;
  if (cells_.size() > StateGraph::max_cells) limit_ = GraphLimit::cells;
  return number;
}

void GraphRecorder::add_event(StateGraph::Event event) {
  if (move_.events.size() < events_in_a_move) move_.events.push_back(std::move(event));
}

void GraphRecorder::add_events(const Lanes& lanes) {
  for_each_lane(is_over() ? 0 : lanes.mask, [&](unsigned lane) {
    add_event({number_of(lanes.thread(lane)), place_of(lanes.pc)});
  });
}

void GraphRecorder::on_access(const Access& access) {
  for_each_lane(is_over() ? 0 : access.lanes.mask, [&](unsigned lane) {
    const Access::Cell cell = access.cell(lane);
    const Address address(cell.region->space == Space::shared ? access.lanes.block : 0,
                          access.address(lane));
    for (unsigned n = 0; n < access.size; ++n) {
      const Address byte(address.first, address.second + n);
      at_first_.try_emplace(byte, cell.before >> 8 * n);
      if (has_lane(access.writers(), lane)) now_[byte] = cell.after >> 8 * n;
    }
    const bool is_stale =
        has_lane(access.stale(), lane) &&
        load_bytes(&access.misses->lanes[lane].newest[std::size_t{access.element} * access.size],
                   access.size) != cell.before;
    add_event({number_of(access.lanes.thread(lane)),
               place_of(access.lanes.pc),
               cell_number(access, lane, address),
               {cell.before},
               {cell.after},
               access.active->instruction->is_cas() && has_lane(access.failed, lane),
               is_stale,
               operands_of(access, lane)});
  });
}

// With no weak memory, a fence does nothing that could be seen.
void GraphRecorder::on_fence(const Lanes& lanes) {
  if (launch_.weak_memory) add_events(lanes);
}

void GraphRecorder::on_barrier(const BarrierCompletion& completion) {
  for (const Lanes& lanes : completion.arrivals) add_events(lanes);
}

void GraphRecorder::leave(Id from, const Turn& turn) {
  if (is_over()) return;
  from_ = from;
  now_ = written_[from];
  move_ = {{turn}};
  const std::uint32_t place = graph_.states[from].threads[turn.thread].place;
  if (graph_.places[place].what.access == AccessKind::call) add_event({turn.thread, place});
}

std::vector<StateGraph::Thread> GraphRecorder::threads_in(Machine& machine) {
  using Pose = StateGraph::Pose;
  std::vector<StateGraph::Thread> threads(graph_.threads.size());
  for (const Block& block : machine.blocks()) {
    const Warp& warp = block.warps.at(0);
    for_each_lane(warp.alive, [&](unsigned lane) {
      threads[number_of({block.index, lane})] = {has_lane(warp.runnable(), lane) ? Pose::ready
                                                 : has_lane(warp.parked | warp.cycling, lane)
                                                     ? Pose::waiting
                                                     : Pose::at_barrier,
                                                 place_of(warp.pc[lane])};
    });
  }
  return threads;
}

void GraphRecorder::arrive(Machine& machine) {
  if (graph_.states.size() >= StateGraph::max_states) limit_ = GraphLimit::states;
  if (is_over()) return;
  graph_.states.push_back({threads_in(machine)});
  written_.push_back(now_);
  return_to(graph_.states.size() - 1);
}

void GraphRecorder::return_to(Id state) {
  if (is_over() || !from_) return;
  move_.to = state;
  graph_.states[*from_].moves.push_back(std::exchange(move_, {}));
}

void GraphRecorder::end(Id state, std::uint32_t outcome) {
  if (!is_over()) graph_.states[state].ending = outcome;
}

std::vector<Value> GraphRecorder::values_after(const Bytes& written) const {
  std::vector<Value> values;
  for (const KnownCell& cell : cells_) {
    Word bits = 0;
    for (unsigned n = 0; n < cell.size; ++n) {
      const Address byte(cell.address.first, cell.address.second + n);
      bits |= Word{(written.contains(byte) ? written : at_first_).at(byte)} << 8 * n;
    }
    values.push_back(value_in(cell.region, bits, launch_.program.code[cell.pc]));
  }
  return values;
}

void GraphRecorder::finish(Exploration& exploration) {
  exploration.graph_limit = limit_;
  if (is_over() || !exploration.complete) return;
  for (std::size_t n = 0; n < graph_.states.size(); ++n) {
    graph_.states[n].memory = values_after(written_[n]);
    for (StateGraph::Move& move : graph_.states[n].moves) {
      for (StateGraph::Event& event : move.events) {
        if (!event.cell) continue;
        const KnownCell& cell = cells_[*event.cell];
        for (Value* value : {&event.before, &event.after})
          *value = value_in(cell.region, value->bits, launch_.program.code[cell.pc]);
        for (Value& operand : event.operands) operand.type = event.before.type;
      }
    }
  }
  for (const ExploredOutcome& outcome : exploration.outcomes)
    graph_.endings.push_back({outcome.end, outcome.output});
  leave_out_silent_turns(graph_);
  exploration.graph = std::move(graph_);
}

}  // namespace atomlab::sim
