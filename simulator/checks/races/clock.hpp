// A vector clock that is cheap to copy: an immutable radix tree whose versions share their nodes.
// Joining two clocks costs time only where they differ, so a chain of a million releases and
// acquires takes O(n log n), where arrays would take O(n^2). A join of clocks that differ widely is
// deferred until a query needs it. Few queries do: what a lock protects was last touched by a
// thread that released that same lock, or shortly before such a release.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

namespace atomlab::sim {

class Clock {
 public:
  using Key = std::uint64_t;  // neighbouring keys share a leaf
  using Time = std::uint32_t;

  struct Entry {
    Key key;
    Time time;  // at least 1
  };

  // Whether this clock has reached the time of any of these entries.
  bool reaches(std::span<const Entry> any) const;
  // Like reaches(), but quick: the answer may be no where only a deferred join would say yes.
  bool quickly_reaches(std::span<const Entry> any) const;
  bool is_deferred() const;
  bool empty() const { return !acquired_.root && !raised_; }
  bool same_as(const Clock& other) const {
    return acquired_.root == other.acquired_.root && raised_ == other.raised_;
  }

  // raise() is meant for a few keys only, such as the keys of one block.
  void raise(Key key, Time time);
  void join(const Clock& other);
  // Like join and then raise, for a clock that only ever grows this way, such as a memory cell's.
  // Copies of such a clock remember their version, so that joining two needs no comparison.
  void absorb(const Clock& other, Key key, Time time);

  static std::size_t bytes_in_all();

  // A counted reference. The simulator runs on one host thread at a time, so the count is plain.
  struct Node {
    mutable std::uint32_t references = 0;
    mutable Time failed_searches = 0;  // of a deferred join
    Key prefix = 0;
    Key bit = 0;
  };
  class Tree {
   public:
    Tree() = default;
    explicit Tree(const Node* node) : node_(node) {
      if (node_ != nullptr) ++node_->references;
    }
    Tree(const Tree& other) : Tree(other.node_) {}
    Tree(Tree&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
    Tree& operator=(Tree other) noexcept {
      std::swap(node_, other.node_);
      return *this;
    }
    [[gnu::always_inline]] ~Tree() {
      if (node_ != nullptr && --node_->references == 0) destroy(node_);
    }
    explicit operator bool() const { return node_ != nullptr; }
    bool operator==(const Tree&) const = default;
    const Node* get() const { return node_; }
    const Node* operator->() const { return node_; }

   private:
    static void destroy(const Node* node);
    const Node* node_ = nullptr;
  };

 private:
  // Entries acquired from cells are kept apart from those that barriers raised, so that they stay a
  // known version of a cell's clock. This keeps a grid sync linear in the number of blocks.
  struct Acquired {
    Tree root;
    Tree direct;  // a part of `root`, cheap to settle, with the keys that the latest cell raised
    std::uint64_t lineage = 0;  // which cell's clock this is a version of, or 0
    std::uint64_t version = 0;
  };
  Acquired acquired_;
  Tree raised_;
};

}  // namespace atomlab::sim
