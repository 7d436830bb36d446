// A captured graph, and the memory that one allocates.
#pragma once

#include "checks/streams/work_queue.hpp"
#include "machine/memory.hpp"

namespace atomlab::sim {

// It keeps its address from launch to launch, and between a free and the next launch it only counts
// as freed. It is given back when it is not live, and no graph can use it again.
struct GraphMemory {
  explicit GraphMemory(Region& allocated) : region(allocated) {}
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;
  ~GraphMemory();

  Region& region;
};

using Nodes = std::set<std::size_t>;

struct Graph {
  struct Node {
    Action action;
    Nodes after;                             // earlier ones
    std::optional<std::size_t> predecessor;  // the one of those that it may overlap
  };
  std::vector<Node> nodes;
  std::set<std::shared_ptr<GraphMemory>> allocates, frees;
  std::weak_ptr<void> executable;  // the latest

  bool has_memory_nodes() const { return !allocates.empty() || !frees.empty(); }
};

}  // namespace atomlab::sim
