// Writes down the states and the moves of a search, until there are too many.
#pragma once

#include <map>

#include "machine/machine.hpp"
#include "sim/record.hpp"

namespace atomlab::sim {

class GraphRecorder : public Listener {
 public:
  using Id = std::uint32_t;  // of a state, in the order of arrival

  explicit GraphRecorder(const Launch& launch);

  // Before a turn is taken from a state.
  void leave(Id from, const Turn& turn);
  // After it, or at the start: a new state, or one that is known.
  void arrive(Machine& machine);
  void return_to(Id state);
  void end(Id state, std::uint32_t outcome);
  void finish(Exploration& exploration);

  void on_access(const Access& access) override;
  void on_fence(const Lanes& lanes) override;
  void on_barrier(const BarrierCompletion& completion) override;

 private:
  using Address = std::pair<std::uint32_t, Word>;  // with the block, if it is in shared memory
  using Bytes = std::map<Address, std::uint8_t>;
  struct KnownCell {
    Address address;
    unsigned size;
    Region region;
    Pc pc;  // of an access to it, which hints at its type
  };

  bool is_over() const { return limit_ != GraphLimit::none; }
  std::uint32_t number_of(ThreadId thread) const;
  std::uint32_t place_of(Pc pc);
  std::uint32_t cell_number(const Access& access, unsigned lane, const Address& address);
  void add_event(StateGraph::Event event);
  void add_events(const Lanes& lanes);
  std::vector<StateGraph::Thread> threads_in(Machine& machine);
  std::vector<Value> values_after(const Bytes& written) const;

  const Launch& launch_;
  StateGraph graph_;
  GraphLimit limit_ = GraphLimit::none;
  std::map<Pc, std::uint32_t> places_;
  std::vector<KnownCell> cells_;
  Bytes at_first_;
  std::vector<Bytes> written_;  // on the way to each state
  Bytes now_;
  std::optional<Id> from_;
  StateGraph::Move move_;
};

}  // namespace atomlab::sim
