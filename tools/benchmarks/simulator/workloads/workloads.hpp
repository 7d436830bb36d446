#pragma once

#include <cmath>
#include <string>
#include <vector>

namespace atomlab::bench {

inline constexpr unsigned block_size = 256;
inline constexpr unsigned bin_count = 256;
// grid_sync's blocks are single warps, so that hundreds fit in a cooperative launch.
inline constexpr unsigned ring_block_size = 32;

// matmul and stencil launch a square grid.
inline unsigned tiles_on_a_side(unsigned blocks) {
  return static_cast<unsigned>(std::sqrt(blocks));
}

// Thread i reads the value i, and counts it in the bin given by the top byte of value * scatter.
inline constexpr unsigned scatter = 2654435761U;

inline std::vector<unsigned> expected_histogram(unsigned threads) {
  std::vector<unsigned> bins(bin_count);
  for (unsigned i = 0; i < threads; ++i) ++bins[i * scatter >> 24];
  return bins;
}

// Runs a workload with about `blocks` blocks of block_size threads, and says whether its result was
// right. Throws std::exception if there is no such workload, or a CUDA call fails.
bool run_workload(const std::string& name, unsigned blocks);

}  // namespace atomlab::bench
