// Runs loads, stores and atomics, and counts the changes that they make. Memory always holds the
// newest values. Under weak memory, a stale read is served from a copy of the older bytes.
#pragma once

#include "machine/address_space.hpp"
#include "machine/stall_round.hpp"

namespace atomlab::sim {

class LoadStoreUnit {
 public:
  LoadStoreUnit(const Launch& launch, Memory& memory, StaleReads* weak);

  // Runs a load, a store or an atomic, and tells the listeners. A bad address stops the kernel.
  void access(const Active& active);
  // A load for printf or assert, with the same checks. No Access is reported.
  Word read(const Active& active, unsigned lane, Word address, unsigned size);

  // A kernel's malloc, which gives 0 if the heap is full, and its free.
  Word allocate(Word size);
  void free(const Active& active, unsigned lane, Word address);

  void expect_outside_writes() {
    ++writes_;
    ++outside_writes_;
  }
  Word own_writes() const { return writes_ - outside_writes_; }
  Word writes() const { return writes_; }  // counts only the writes that changed a value
  // A hash of memory, kept up to date only if the kernel has a wait loop or there is a journal.
  Word hash() const { return hash_; }

  AddressSpace address_space;
  StallRound round;  // the hang monitor begins it, and each access is noted while it is open

 private:
  void access_scattered(const Active& active, const Row& addresses, Access& access);
  template <class Data>
  void transfer(const Active& active, const Row& addresses, Access& access, Data cell_of);
  void report(const Active& active, const Row& addresses, const Access& access);
  template <class Data>
  void transfer_in_parts(const Active& active, const Row& addresses, Access& access, Data cell_of);
  void note_changes(const Active& active, const Access& access);

  const Launch* launch_;
  Memory* memory_;
  StaleReads* weak_;
  bool has_wait_loops_;
  Word stores_as_work_ = 1 << 14;  // a budget, since only a parked loop can be proved stuck
  Word writes_ = 0;
  Word outside_writes_ = 0;
  Word hash_ = 0;
};

}  // namespace atomlab::sim
