#include "checks/streams/work_clock.hpp"

#include <array>
#include <utility>

namespace atomlab::sim {

// A chain's digits, from the lowest, lead to its node.
struct WorkClock::Node {
  static constexpr Chain ways = 4;
  Chain chain = 0;
  mutable Chain last_learner = 0;
  Word number = 0;
  std::array<Tree, ways> children;

  bool equals(const Node& other) const {
    return number == other.number && children == other.children;
  }
};

bool WorkClock::knows(Chain chain, Word number) const {
  const Node* node = root_.get();
  for (Chain path = chain; path != 0 && node != nullptr; path /= Node::ways)
    node = node->children[path % Node::ways].get();
  return node != nullptr && node->number >= number;
}

void WorkClock::learn(Chain chain, Word number) {
  if (!knows(chain, number)) root_ = raised(root_, chain, chain, number);
}

void WorkClock::join(const WorkClock& other, Chain learner, const OnNews& on_news) {
  root_ = joined(root_, other.root_, learner, on_news);
}

WorkClock::Tree WorkClock::raised(const Tree& tree, Chain path, Chain chain, Word number) {
  Node node = tree ? *tree : Node{};
  node.last_learner = 0;
  if (path == 0) {
    node.chain = chain;
    node.number = number;
  } else {
    Tree& child = node.children[path % Node::ways];
    child = raised(child, path / Node::ways, chain, number);
  }
  return std::make_shared<const Node>(std::move(node));
}

WorkClock::Tree WorkClock::joined(const Tree& own, const Tree& other, Chain learner,
                                  const OnNews& on_news) {
  if (!other || other == own) return own;
  if (!own && !on_news) return other;
  if (learner != 0 && std::exchange(other->last_learner, learner) == learner && own) return own;
  Node node = own ? *own : Node{};
  node.last_learner = 0;
  if (other->number > node.number) {
    node.chain = other->chain;
    node.number = other->number;
    if (on_news) on_news(node.chain, node.number);
  }
  for (Chain way = 0; way < Node::ways; ++way)
    node.children[way] = joined(node.children[way], other->children[way], learner, on_news);
  if (node.equals(*other)) return other;
  return own && node.equals(*own) ? own : std::make_shared<const Node>(std::move(node));
}

}  // namespace atomlab::sim
