// The states that a search went through, and the moves between them. A page lets its reader walk
// it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/facts.hpp"
#include "sim/settings.hpp"

namespace atomlab::sim {

enum class KernelEnd : std::uint8_t { finished, gave_up, stuck, fault };

// The numbers in it are positions in its own lists.
struct StateGraph {
  static constexpr std::size_t max_threads = 8, max_cells = 64, max_states = 10'000;

  struct Place {
    std::string file;
    int line = 0;
    Operation what;
  };
  enum class Pose : std::uint8_t { ready, waiting, at_barrier, exited };
  struct Thread {
    Pose pose = Pose::exited;
    std::uint32_t place = 0;  // unless it has exited
  };
  struct Event {
    std::uint32_t thread = 0;
    std::uint32_t place = 0;
    std::optional<std::uint32_t> cell;  // a fence, a barrier or a call has none
    Value before;
    Value after;
    bool failed = false;  // a CAS that found another value
    bool is_stale = false;
    std::vector<Value> operands;  // of an atomic, if they are known
  };
  // The first turn is the one that is chosen. The others follow by themselves, and touch nothing.
  struct Move {
    std::vector<Turn> turns;
    std::vector<Event> events;
    std::uint32_t to = 0;
  };
  struct State {
    std::vector<Thread> threads;
    std::vector<Value> memory;  // the newest in each cell
    std::vector<Move> moves;
    std::optional<std::uint32_t> ending;
  };
  // One for each outcome of the search.
  struct Ending {
    KernelEnd end = KernelEnd::finished;
    std::string output;
    std::optional<bool> is_wrong;  // these two are for whoever knows the right answer to set
    std::string judgement;
  };

  bool is_weak = false;
  std::vector<ThreadPlace> threads;
  std::vector<Cell> cells;
  std::vector<Place> places;
  std::vector<Turn> opening;  // the turns that lead to the first state
  std::vector<State> states;
  std::vector<Ending> endings;
};

// What there are too many of, for a graph to be kept.
enum class GraphLimit : std::uint8_t { none, threads, cells, states };

}  // namespace atomlab::sim
