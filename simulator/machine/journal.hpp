// An undo log. While a Journal exists, it records the kernels' stores to global memory.
#pragma once

#include <utility>
#include <vector>

#include "machine/bits.hpp"
#include "machine/memory.hpp"

namespace atomlab::sim {

class Journal {
 public:
  explicit Journal(Memory& memory)
      : memory_(memory), outer_(std::exchange(memory.journal, &stores_)) {}
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal() { memory_.journal = outer_; }

  const std::vector<Memory::Undo>& stores() const { return stores_; }

  // Undoes stores, the latest first, until this many are left.
  void undo_to(std::size_t count) {
    for (; stores_.size() > count; stores_.pop_back()) swap_with_memory(stores_.back());
  }
  // Undoes every store, but keeps them for redo(). Until then, only an inner journal may record.
  void set_aside() {
    for (std::size_t n = stores_.size(); n-- > 0;) swap_with_memory(stores_[n]);
  }
  void redo() {
    for (Memory::Undo& store : stores_) swap_with_memory(store);
  }

 private:
  void swap_with_memory(Memory::Undo& store) {
    if (store.size == 0) return memory_.toggle_freed(store.region->base);
    std::byte* const cell = store.region->data + store.offset;
    store_bytes(cell, store.size, std::exchange(store.before, load_bytes(cell, store.size)));
  }

  std::vector<Memory::Undo> stores_;
  Memory& memory_;
  std::vector<Memory::Undo>* outer_;
};

}  // namespace atomlab::sim
