#include "gold/serial_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace atomlab::gold {
namespace {

// The values as vertices 0..n-1, with a union-find to tell which of them are connected.
class ValueGraph {
 public:
  ValueGraph(std::int64_t initial, const std::vector<Transition>& transitions) : values_{initial} {
    for (const Transition& transition : transitions) {
      values_.push_back(transition.before);
      values_.push_back(transition.after);
    }
    std::ranges::stable_sort(values_);
    values_.erase(std::unique(values_.begin(), values_.end()), values_.end());
    parent_.resize(values_.size());
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  std::size_t size() const { return values_.size(); }
  std::int64_t value(std::size_t vertex) const { return values_[vertex]; }
  std::size_t vertex(std::int64_t value) const {
    return std::ranges::lower_bound(values_, value) - values_.begin();
  }
  void connect(std::size_t a, std::size_t b) { parent_[root(a)] = root(b); }
  bool connected(std::size_t a, std::size_t b) { return root(a) == root(b); }

 private:
  std::size_t root(std::size_t v) {
    while (parent_[v] != v) v = parent_[v] = parent_[parent_[v]];
    return v;
  }

  std::vector<std::int64_t> values_;
  std::vector<std::size_t> parent_;
};

}  // namespace

Problem explain(std::int64_t initial, const std::vector<Transition>& transitions,
                std::int64_t final) {
  ValueGraph graph(initial, transitions);
  const std::size_t start = graph.vertex(initial);
  std::vector<std::size_t> arrivals(graph.size());
  std::vector<std::size_t> sources;
  arrivals[start] = 1;
  for (const Transition& transition : transitions) {
    const std::size_t to = graph.vertex(transition.after);
    sources.push_back(graph.vertex(transition.before));
    graph.connect(sources.back(), to);
    ++arrivals[to];
  }

  for (std::size_t i = 0; i < transitions.size(); ++i) {
    const auto blame = [&](const char* reason) {
      return fmt::format("thread {} got {} back, but {} (start {}, final {})",
                         transitions[i].thread, transitions[i].before, reason, initial, final);
    };
    if (!graph.connected(sources[i], start)) return blame("no order of the threads reaches it");
    if (arrivals[sources[i]] == 0) return blame("more threads got it than it was stored");
    --arrivals[sources[i]];
  }

  // There is one more arrival than there are departures: that is where the walk ends.
  const std::int64_t end = graph.value(std::ranges::find(arrivals, 1U) - arrivals.begin());
  if (end == final) return std::nullopt;
  return fmt::format("the final value is {}, but the returned values lead from {} to {}", final,
                     initial, end);
}

}  // namespace atomlab::gold
