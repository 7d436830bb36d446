// What some work, or the host, is ordered after.
#pragma once

#include <functional>
#include <memory>

#include "sim/operation.hpp"

namespace atomlab::sim {

// Work that runs one item after another: a stream, or one chain of a graph's nodes. From 1.
using Chain = std::uint32_t;

// For each chain, the number of its latest work that is known to be over. Clocks are trees that
// share their nodes, so a copy is free, and a join costs time only where the two differ.
class WorkClock {
 public:
  using OnNews = std::function<void(Chain, Word number)>;

  bool knows(Chain chain, Word number) const;
  void learn(Chain chain, Word number);
  // A `learner` other than 0 never forgets, so it skips the parts of `other` that it has been given
  // before. That keeps a wait for thousands of streams linear.
  void join(const WorkClock& other, Chain learner = 0, const OnNews& on_news = {});

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;
  static Tree raised(const Tree& tree, Chain path, Chain chain, Word number);
  static Tree joined(const Tree& own, const Tree& other, Chain learner, const OnNews& on_news);

  Tree root_;
};

}  // namespace atomlab::sim
