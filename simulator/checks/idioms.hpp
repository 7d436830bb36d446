// What the access at `pc` is for, as far as the flow of values in its function shows.
#pragma once

#include "ptx/flow.hpp"

namespace atomlab::sim {

// For each traced write, the loads by which its thread had just read the same address. For any
// other write, Idioms compares the address operands.
using ReadsBefore = std::map<Pc, std::set<Pc>>;

class Idioms {
 public:
  Idioms(const Program& program, Pc pc, const ReadsBefore* seen = nullptr);

  // A load whose value is only the first guess of a CAS loop, which checks it.
  bool seeds_cas_loop() const;
  // A load that only says whether an atomic is worth making. The atomic then decides again.
  bool only_filters_atomic() const;
  // A store of a value that was worked out from a load of its address: an update in two steps.
  bool ends_update() const;
  // An update whose last step was to add or subtract, which one atomic could have done.
  bool ends_addition() const;
  std::vector<Pc> loads_of_same_address() const;
  // A load whose value is compared with a rival that may then replace it: check, then act.
  bool is_check_before_store() const;
  // The instructions, `write` among them, that run only if a test of this load's value says so.
  // Empty if `write` depends on no such test.
  std::set<Pc> guarded_with(Pc write) const;
  // Whether another instruction in guarded_with(write) writes shared data.
  bool guards_more_than(Pc write) const;
  // An access that runs only after one atomic found a cell free and a second marked it as taken.
  bool follows_split_claim() const;
  // A load of the address of `write`, from whose value `write` computes an operand.
  bool is_operand_of(Pc write) const;
  bool leads_to(Pc other) const;
  // A load that a loop waits on, with nothing else to decide its course, and with no barrier.
  bool is_awaited() const;
  // A read whose value says whether a loop goes on waiting.
  bool ends_a_wait() const;
  // A read whose value is compared, though not with other shared data, and is not stored.
  bool is_only_tested() const;
  // An atomic or volatile read by which a thread may learn of another thread's progress.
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
  // The instructions that this access's value reaches through neither memory nor a comparison.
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
