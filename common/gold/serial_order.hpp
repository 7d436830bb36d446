// Does some serial order of the threads explain what their atomics returned, and the final value?
//
// A thread that got `old` back moved the cell from `old` to `update(old)`: an edge between two
// values. A serial order is a walk from the initial value to the final one that uses every edge
// once, an Euler trail. One exists exactly when each value is left as often as it is reached and
// every edge can be reached from the start, which takes O(n log n) to decide, not O(n!).
#pragma once

#include <concepts>
#include <cstdint>
#include <vector>

#include "gold/operations.hpp"
#include "gold/outcome.hpp"

namespace atomlab::gold {

struct Transition {
  std::int64_t before;
  std::int64_t after;
  std::size_t thread;
};

Problem explain(std::int64_t initial, const std::vector<Transition>& transitions,
                std::int64_t final);

// returned[t] is what thread t's atomic returned; update(old, t) is what it then stored.
template <std::integral T, std::invocable<T, std::size_t> Update>
Problem explain(T initial, const std::vector<T>& returned, T final, Update update) {
  std::vector<Transition> transitions;
  transitions.reserve(returned.size());
  for (std::size_t t = 0; t < returned.size(); ++t) {
    transitions.push_back({std::int64_t(returned[t]), std::int64_t(update(returned[t], t)), t});
  }
  return explain(std::int64_t(initial), transitions, std::int64_t(final));
}

// stored[t] is what thread t stored.
template <std::integral T>
Problem explain(T initial, const std::vector<T>& returned, const std::vector<T>& stored, T final) {
  return explain(initial, returned, final, [&](T, std::size_t t) { return stored.at(t); });
}

// Every thread applied the same operation with the same operand.
template <std::integral T>
Problem explain(T initial, const std::vector<T>& returned, T final, Op op, T operand) {
  return explain(initial, returned, final,
                 [=](T old, std::size_t) { return apply(op, old, operand); });
}

}  // namespace atomlab::gold
