// What an access is for, as far as the flow of values in its function shows.
#pragma once

#include "ptx/flow.hpp"

namespace atomlab::sim {

// For some writes, the loads by which a thread was seen to read the same address just before. Of
// other writes, the way in which the addresses are written has to tell.
using ReadsBefore = std::map<Pc, std::set<Pc>>;

class Idioms {
 public:
  Idioms(const Program& program, Pc pc, const ReadsBefore* seen = nullptr);

  // A load whose value is only the first guess of a CAS loop, which checks it.
  bool seeds_cas_loop() const;
  // A load that only says whether an atomic is worth making, which then decides again.
  bool only_filters_atomic() const;
  // A store of a value that was worked out from a load of its address: an update in two steps.
  bool ends_update() const;
  // Such a store whose last step was to add or subtract, which one atomic could have done.
  bool ends_addition() const;
  // For a write, the loads of its address.
  std::vector<Pc> loads_of_same_address() const;
  // A load whose value is compared with a rival that may then replace it: check, then act.
  bool is_check_before_store() const;
  // For a load, the instructions that run together with this write and only if a test of its value
  // says so. Empty if the write does not depend on such a test.
  std::set<Pc> guarded_with(Pc write) const;
  // Of those, whether any other writes shared data.
  bool guards_more_than(Pc write) const;
  // It runs only if one atomic found a cell free, and a second then marks that cell as taken.
  bool follows_split_claim() const;
  // A load from whose value that other access works out what to write back.
  bool is_operand_of(Pc write) const;
  // Whether a thread can go on from here to `other`.
  bool leads_to(Pc other) const;
  // A load that a loop waits on, with nothing else to decide its course, and with no barrier.
  bool is_awaited() const;
  // A read whose value says whether a loop goes on waiting.
  bool ends_a_wait() const;
  // A read whose value is compared, though not with other shared data, and is not stored.
  bool is_only_tested() const;
  // An atomic or volatile read by which its thread may learn that another has got somewhere.
  bool may_wait(bool changed_memory) const;
  // Before this access, the function waits on or branches on an atomic, as if to synchronise.
  enum class Guard { none, flag, lock };
  Guard guard() const;

 private:
  const Instruction& at(Pc pc) const { return program_.code[pc]; }
  bool reads_address_of(Pc load, Pc write) const;
  std::vector<Pc> writes_of_same_address() const;
  // The instructions that the value of `from` reaches without going through memory.
  std::set<Pc> reached_by(const std::vector<Pc>& from) const;
  // The same for this one, but not going through a comparison either.
  std::set<Pc> direct_uses() const;
  bool comes_from(Operand operand, const std::set<Pc>& producers) const;
  bool stores_value_of(Pc store, const std::set<Pc>& producers) const;
  bool is_literal(Operand operand) const;
  bool is_tested_for_equality(Pc read) const;

  const Program& program_;
  Pc pc_;
  const ReadsBefore* seen_;
  const Function& function_;
  DataFlow flow_;
};

}  // namespace atomlab::sim
