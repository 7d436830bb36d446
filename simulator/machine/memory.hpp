// The simulated device's global memory.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ptx/program.hpp"

namespace atomlab::sim {

// Fresh memory holds this byte, not zero, so that forgetting to initialise it shows.
inline constexpr std::byte fresh_byte{0xA5};

// An allocation, a __device__ variable or a __shared__ variable.
struct Region {
  std::string name;
  Space space = Space::global;
  Word base = 0;
  std::size_t size = 0;
  std::byte* data = nullptr;     // of global memory
  std::size_t block_offset = 0;  // of a shared variable, in each block's shared memory
  bool host_visible = false;     // managed or pinned: `base` is a host address too
  bool is_adopted = false;       // the program's own memory, which has no margins
  bool is_variable = false;
  bool internal = false;   // the runtime's own, which starts as zeros and is not checked
  bool anonymous = false;  // `name` is only a number
  bool freed = false;
  bool on_heap = false;                // a kernel allocated it
  std::optional<std::uint32_t> owner;  // the block, if it stands for distributed shared memory
  std::optional<Type> element;         // if a declaration or a kernel's parameter gives the type
  // The size of an element in an array of numbers, 0 for structures, or nothing if unknown.
  std::optional<unsigned> number_bytes;
  std::byte unset_byte = fresh_byte;  // what the region holds until something sets it

  Space written_space() const { return owner ? Space::shared : space; }  // as in the source
  bool holds(Word address, std::size_t bytes) const {
    return !freed && bytes <= size && address - base <= size - bytes;
  }
};

class Memory {
 public:
  // Returns null if the host is out of memory. Addresses are far apart and are not reused, so that
  // a stray access can be blamed on the right allocation.
  Region* allocate(const std::string& name, std::size_t size, bool host_visible);
  Region* adopt(const std::string& name, std::byte* host_memory, std::size_t size);
  void free(Region& region);
  void forget(const Region& region);  // unlike free(), leaves no trace
  // A kernel's malloc and free. These can be undone, so the bytes stay until the launch is over.
  Region* allocate_on_heap(std::size_t size);
  void free_on_heap(Region& region);
  void toggle_freed(Word base);
  std::vector<Region*> take_freed_on_heap();
  void clear_heap();
  std::size_t heap_in_use() const { return heap_in_use_; }
  bool has_used_heap() const { return heap_allocations_ > 0; }

  // The region that an address is in or near, even if it was freed; or null.
  Region* nearest(Word address);
  template <class Visit>
  void for_each_region(Visit visit) {
    for (auto& [base, allocation] : allocations_) visit(allocation.region);
  }
  std::size_t bytes_in_use() const { return bytes_in_use_; }

  // While `journal` is set, each store that changes a value is added to it. See journal.hpp.
  struct Undo {
    const Region* region;
    std::size_t offset;
    unsigned size;  // 0 for a malloc or a free
    Word before;
    Pc pc;
  };
  std::vector<Undo>* journal = nullptr;

 private:
  struct Allocation {
    Region region;
    std::shared_ptr<std::byte> storage;
  };
  std::map<Word, Allocation> allocations_;
  std::deque<Word> freed_;
  std::set<Word> freed_on_heap_;
  std::size_t heap_in_use_ = 0;
  std::size_t heap_allocations_ = 0;
  Word next_base_ = window::device + window::size / 2;
  std::size_t bytes_in_use_ = 0;
};

}  // namespace atomlab::sim
