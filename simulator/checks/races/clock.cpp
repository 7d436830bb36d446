#include "checks/races/clock.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>
#include <vector>

namespace atomlab::sim {
namespace {

using Key = Clock::Key;
using Node = Clock::Node;
using Tree = Clock::Tree;
using Entries = std::span<const Clock::Entry>;

constexpr std::int64_t eager_merge_steps = 64;
constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();
constexpr std::size_t quick_search_nodes = 32;
constexpr std::int64_t steps_per_failed_search = 128;
constexpr Key keys_per_leaf = 8;
constexpr Key deferred = ~Key{0};

// A leaf's `bit` is 0, and its prefix is key / keys_per_leaf.
struct Leaf : Node {
  std::array<Clock::Time, keys_per_leaf> times;
};

// A branch splits by `bit` the prefixes that match its own above that bit. With a `bit` of
// `deferred` it is a join of its two children, found only at a root. A settled join is just `zero`.
struct Branch : Node {
  mutable Tree zero;
  mutable Tree one;
};

std::size_t live_bytes = 0;

// Nodes come and go by the million, so their memory is reused.
template <class Kind>
[[gnu::always_inline]] inline std::vector<Kind*>& free_list() {
  static auto& list = *new std::vector<Kind*>;  // never destroyed: clocks outlive static objects
  return list;
}

template <class Kind>
Tree make(Kind node) {
  constexpr std::size_t ahead = 16;  // a freed node has usually left the cache
  live_bytes += sizeof(Kind);
  std::vector<Kind*>& list = free_list<Kind>();
  if (list.empty()) return Tree(new Kind(std::move(node)));
  if (list.size() > ahead) __builtin_prefetch(list[list.size() - ahead], 1);
  Kind* const place = list.back();
  list.pop_back();
  return Tree(std::construct_at(place, std::move(node)));
}

// A branch must give up its children before the next node is made.
template <class Kind>
[[gnu::always_inline]] inline void recycle(const Kind& node) {
  live_bytes -= sizeof(Kind);
  free_list<Kind>().push_back(const_cast<Kind*>(&node));
}

const Leaf& leaf_of(const Node* node) { return *static_cast<const Leaf*>(node); }
const Branch& branch_of(const Node* node) { return *static_cast<const Branch*>(node); }

Tree make_leaf(Key key, Clock::Time time) {
  Leaf leaf{{.prefix = key / keys_per_leaf}, {}};
  leaf.times[key % keys_per_leaf] = time;
  return make(leaf);
}

Tree make_branch(Key prefix, Key bit, Tree zero, Tree one) {
  return make(Branch{{.prefix = prefix, .bit = bit}, std::move(zero), std::move(one)});
}

bool is_pending(const Tree& tree) {
  return tree && tree->bit == deferred && branch_of(tree.get()).one;
}

const Tree& settled(const Tree& tree) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a copy would count a reference
  return tree && tree->bit == deferred && !is_pending(tree) ? branch_of(tree.get()).zero : tree;
}

bool covers(const Tree& branch, const Tree& other) {
  return ((other->prefix ^ branch->prefix) & ~(2 * branch->bit - 1)) == 0;
}

bool holds_any(const Tree& tree, Entries any) {
  const Node* const root = settled(tree).get();
  return root != nullptr && std::ranges::any_of(any, [=](const Clock::Entry& entry) {
           const Key prefix = entry.key / keys_per_leaf;
           const Node* node = root;
           while (node->bit != 0)
             node = ((prefix & node->bit) != 0 ? branch_of(node).one : branch_of(node).zero).get();
           return node->prefix == prefix &&
                  leaf_of(node).times[entry.key % keys_per_leaf] >= entry.time;
         });
}

Tree merge_leaves(const Tree& a, const Tree& b) {
  const auto &left = leaf_of(a.get()).times, &right = leaf_of(b.get()).times;
  Leaf both{{.prefix = a->prefix}, {}};
  for (Key n = 0; n < keys_per_leaf; ++n) both.times[n] = std::max(left[n], right[n]);
  return both.times == right ? b : both.times == left ? a : make(both);
}

Tree with_children(const Tree& tree, Tree zero, Tree one) {
  const Branch& branch = branch_of(tree.get());
  if (zero == branch.zero && one == branch.one) return tree;
  return make_branch(branch.prefix, branch.bit, std::move(zero), std::move(one));
}

// Returns `b` itself wherever it can, so that equal clocks come to share their nodes. The result is
// meaningless if `steps` runs out.
Tree merge(const Tree& a, const Tree& b, std::int64_t& steps) {
  if (!a || a == b || --steps < 0) return b;
  if (!b) return a;
  if (a->bit == 0 && b->bit == 0 && a->prefix == b->prefix) return merge_leaves(a, b);
  if (a->bit != 0 && a->bit == b->bit && covers(a, b)) {
    const Branch &left = branch_of(a.get()), &right = branch_of(b.get());
    Tree zero = merge(left.zero, right.zero, steps);
    Tree one = merge(left.one, right.one, steps);
    const bool is_b = steps < 0 || (zero == right.zero && one == right.one);
    return is_b ? b : with_children(a, std::move(zero), std::move(one));
  }
  if (a->bit > b->bit && covers(a, b)) {
    const Branch& wide = branch_of(a.get());
    return (b->prefix & a->bit) != 0 ? with_children(a, wide.zero, merge(wide.one, b, steps))
                                     : with_children(a, merge(wide.zero, b, steps), wide.one);
  }
  if (b->bit > a->bit && covers(b, a)) {
    const Branch& wide = branch_of(b.get());
    return (a->prefix & b->bit) != 0 ? with_children(b, wide.zero, merge(a, wide.one, steps))
                                     : with_children(b, merge(a, wide.zero, steps), wide.one);
  }
  const Key bit = std::bit_floor(a->prefix ^ b->prefix);
  const bool a_is_one = (a->prefix & bit) != 0;
  return make_branch(a->prefix, bit, a_is_one ? b : a, a_is_one ? a : b);
}

Tree merge_fully(const Tree& a, const Tree& b) {
  std::int64_t steps = unlimited;
  return merge(a, b, steps);
}

Tree defer(const Tree& a, const Tree& b) { return b ? make_branch(0, deferred, a, b) : a; }

// Merges the trees if that is cheap, and otherwise defers their join.
Tree combine(const Tree& a, const Tree& b) {
  if (!a || a == b) return b;
  if (!b) return a;
  if (!is_pending(a) && !is_pending(b)) {
    std::int64_t steps = eager_merge_steps;
    Tree merged = merge(settled(a), settled(b), steps);
    if (steps >= 0) return merged == settled(b) ? b : merged;
  }
  return defer(a, b);
}

// Makes the deferred joins, the oldest first, until the steps run out.
void settle(const Tree& tree, std::int64_t steps) {
  if (!is_pending(tree)) return;
  for (std::vector<const Node*> path{tree.get()}; !path.empty() && --steps >= 0;) {
    const Branch& join = branch_of(path.back());
    if (is_pending(join.zero) || is_pending(join.one)) {
      path.push_back((is_pending(join.zero) ? join.zero : join.one).get());
      continue;
    }
    Tree merged = merge(settled(join.zero), settled(join.one), steps);
    if (steps < 0) return;
    join.zero = std::move(merged);
    join.one = {};
    path.pop_back();
  }
}

}  // namespace

void Clock::Tree::destroy(const Node* node) {
  if (node->bit == 0) return recycle(leaf_of(node));
  const auto take_apart = [](const Node* spent) {
    const Branch& branch = branch_of(spent);
    recycle(branch);
    return std::array{std::move(branch.zero), std::move(branch.one)};
  };
  if (node->bit != deferred) return void(take_apart(node));

  // Deferred joins form chains too long to destroy by recursion.
  std::vector<Tree> joins;
  while (node != nullptr) {
    for (Tree& child : take_apart(node)) {
      if (child && child->bit == deferred) joins.push_back(std::move(child));
    }
    for (node = nullptr; node == nullptr && !joins.empty(); joins.pop_back()) {
      if (joins.back()->references == 1) node = std::exchange(joins.back().node_, nullptr);
    }
  }
}

std::size_t Clock::bytes_in_all() { return live_bytes; }

bool Clock::is_deferred() const { return is_pending(acquired_.root); }

bool Clock::quickly_reaches(Entries any) const {
  if (holds_any(raised_, any)) return true;
  const Tree& root = acquired_.root;
  if (!is_deferred()) return holds_any(root, any);
  settle(acquired_.direct, unlimited);
  if (holds_any(acquired_.direct, any)) return true;
  std::array<const Node*, quick_search_nodes> joins{root.get()};  // breadth first
  for (std::size_t next = 0, end = 1; next < end; ++next) {
    for (const Tree* operand : {&branch_of(joins[next]).zero, &branch_of(joins[next]).one}) {
      if (!is_pending(*operand)) {
        if (holds_any(*operand, any)) return true;
      } else if (end < joins.size()) {
        joins[end++] = operand->get();
      }
    }
  }
  // A clock that is often searched in vain may spend as long again on settling.
  const Time failures = ++root->failed_searches;
  if (failures >= 8 && std::has_single_bit(failures))
    settle(root, failures * steps_per_failed_search);
  return false;
}

bool Clock::reaches(Entries any) const {
  const bool was_deferred = is_deferred();
  if (quickly_reaches(any)) return true;
  if (!was_deferred) return false;
  settle(acquired_.root, unlimited);
  return holds_any(acquired_.root, any);
}

void Clock::raise(Key key, Time time) { raised_ = merge_fully(make_leaf(key, time), raised_); }

void Clock::join(const Clock& other) {
  raised_ = merge_fully(raised_, other.raised_);
  Acquired& ours = acquired_;
  const Acquired& theirs = other.acquired_;
  if (ours.lineage != 0 && ours.lineage == theirs.lineage) {
    if (theirs.version > ours.version) ours = theirs;
    return;
  }
  Tree merged = combine(ours.root, theirs.root);
  if (merged == theirs.root) {
    ours = theirs;
  } else if (merged != ours.root) {
    ours = {std::move(merged), theirs.direct ? theirs.direct : ours.direct};
  }
}

void Clock::absorb(const Clock& other, Key key, Time time) {
  static std::uint64_t lineages = 0;
  Acquired& ours = acquired_;
  if (ours.lineage == 0) ours.lineage = ++lineages;
  if (other.acquired_.lineage != ours.lineage) ours.root = combine(ours.root, other.acquired_.root);
  const Tree news = merge_fully(make_leaf(key, time), other.raised_);
  ours.root = combine(news, ours.root);
  ours.direct = is_deferred() ? defer(news, ours.direct) : ours.root;
  ++ours.version;
}

}  // namespace atomlab::sim
