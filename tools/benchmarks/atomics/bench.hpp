#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "harness/timing.hpp"

namespace atomlab::bench {

// One way to do a job. `run` queues all of it, the zeroing of its counters included.
struct Method {
  std::string name;  // "ours", "cub", or a rung of the ladder
  std::function<void()> run;
  std::function<Problem()> check;  // compares what it left with gold, and then poisons that
};

struct Job {
  std::string workload;
  std::string case_name;
  std::size_t n;
  const void* input;
  std::size_t bytes_read;
  std::size_t bytes_written;
  std::vector<Method> methods;
};

using Measure = std::function<void(const Job&)>;

void bench_append(std::size_t n, const Measure& measure);
void bench_append3(std::size_t n, const Measure& measure);
void bench_select_ordered(std::size_t n, const Measure& measure);
void bench_scatter_add(std::size_t n, const Measure& measure);
void bench_histogram(std::size_t n, const Measure& measure);
void bench_product(std::size_t n, const Measure& measure);

// Items that look random and are all different, so that gold can tell where each came from.
std::vector<unsigned> scrambled_items(std::size_t n);

// Whether `items` are exactly the `expected` items of scrambled_items(n) that lie in [low, high].
Problem check_selection(const std::vector<unsigned>& items, std::size_t n, unsigned low,
                        unsigned high, std::size_t expected);

inline constexpr unsigned ladder_threads = 256;
inline unsigned ladder_blocks(std::size_t n) { return (n + ladder_threads - 1) / ladder_threads; }

}  // namespace atomlab::bench
