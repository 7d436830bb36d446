// The memory that calls of the runtime have allocated or registered.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "checks/streams/footprint.hpp"
#include "cudart/device.hpp"
#include "cudart/graph.hpp"

namespace atomlab::sim {

struct Pool {
  std::map<cudaMemPoolAttr, std::uint64_t> attributes;
  std::uint64_t most_bytes = 0;  // or 0 for no limit
};

struct Allocation {
  enum Kind { device, managed, pinned, registered };
  Region* region = nullptr;
  Kind kind = device;
  unsigned flags = 0;
  std::shared_ptr<Pool> pool;
  std::weak_ptr<GraphMemory> of_graph;
  std::shared_ptr<GraphMemory> while_live;  // by the order of the calls, whatever has run yet
};

class Allocations {
 public:
  // These throw CallFailed if no GPU would have the memory, or if it is registered already.
  Allocation& allocate(std::size_t size, Allocation::Kind kind);
  void adopt(void* memory, std::size_t size, unsigned flags);

  // What a call may free. Otherwise throws CallFailed, and reports memory that is freed twice.
  Allocation& to_free(const void* pointer);
  void free(Word base);
  void reset();  // frees all but the pools' memory

  Allocation* find(Word base);  // or null
  Allocation::Kind kind_of(const Region& region);
  void refuse_writes_of_read_only_memory(const Footprint& footprint);

 private:
  std::map<Word, Allocation> by_base_;
  std::set<Word> freed_by_reset_;  // destructors often free these again, to no harm
  std::size_t made_ = 0;
  bool has_read_only_memory_ = false;
};

inline Allocations& allocations() { return the<Allocations>(); }

}  // namespace atomlab::sim
