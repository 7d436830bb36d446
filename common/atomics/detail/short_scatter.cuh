// scatter_add in one kernel, for so few pairs that launching several would take longer than adding.
// Its sums are always exact.
#pragma once

#include <cuda/atomic>

#include "reduce_block.cuh"
#include "scatter_job.cuh"
#include "sum_cache.cuh"

namespace atomlab::atomics::detail {

inline constexpr std::size_t most_short_pairs = 4096;

// Every block reads all the pairs, and has a stretch of the bins to itself, so none needs another.
template <class Key>
__global__ void __launch_bounds__(scatter_threads) short_scatter_kernel(Scatter<Key> job) {
  constexpr unsigned each = most_short_pairs / scatter_threads, slot_bits = 10;
  __shared__ unsigned cache_words[SumCache::bytes_for(slot_bits) / sizeof(unsigned)];
  __shared__ unsigned leaders[most_short_pairs], leader_count;
  __shared__ Bands shared_bands;

  Pair pairs[each];
#pragma unroll
  for (unsigned j = 0; j < each; ++j) {
    const unsigned i = threadIdx.x + j * scatter_threads;
    pairs[j] = i < job.size ? Pair{i, unsigned(job.keys[i]), job.values[i]} : Pair{};
  }
  const unsigned share = (job.bins + gridDim.x * 32 - 1) / (gridDim.x * 32) * 32;
  const unsigned first = blockIdx.x * share, end = min(first + share, job.bins);
  const auto for_own_pairs = [&](auto visit) {
#pragma unroll
    for (unsigned j = 0; j < each; ++j)
      if (pairs[j].key >= first && pairs[j].key < end && !is_zero(pairs[j].value))
        visit(j, pairs[j]);
  };
  for (unsigned bin = first + threadIdx.x; bin < end; bin += scatter_threads) job.sums[bin] = 0;
  if (threadIdx.x == 0) leader_count = 0;
  SumCache cache(job.cells(), cache_words, slot_bits);  // which is also a barrier

  // Here any pair may lead its bin: the one whose index is stored last.
  ExponentRange range;
  for_own_pairs([&](unsigned, const Pair& pair) {
    cuda::atomic_ref<unsigned, cuda::thread_scope_block>(job.sums[pair.key])
        .store(pair.index, cuda::memory_order_relaxed);
    range.add(pair.value);
  });
  range = reduce_block<scatter_threads>(range, Plus{}, ExponentRange{});  // and so is this
  unsigned places[each]{};
  for_own_pairs([&](unsigned j, const Pair& pair) { places[j] = job.sums[pair.key]; });
  if (threadIdx.x == 0) shared_bands = range.bands(job.width);
  __syncthreads();

  const Bands bands = shared_bands;
  const unsigned stride = job.cells_in_band();
  for_own_pairs([&](unsigned j, const Pair& pair) {
    const bool leads = places[j] == pair.index;
    if (!job.is_sparse) places[j] = pair.key;
    if (!leads) return;
    leaders[atomicAdd_block(&leader_count, 1)] = places[j];
    for (int band = 0; band < bands.count; ++band) job.cells()[band * stride + places[j]] = 0;
  });
  __syncthreads();

  for_own_pairs([&](unsigned j, const Pair& pair) {
    const Term term = bands.term_of(pair.value, bands.reciprocal());
    cache.add(term.band * stride + places[j], term.amount);
  });
  cache.flush();
  __syncthreads();

  for (unsigned n = threadIdx.x; n < leader_count; n += scatter_threads) {
    const unsigned bin = job.bin_at(leaders[n]);
    job.sums[bin] = bands.total(job.cells() + leaders[n], stride);
  }
}

}  // namespace atomlab::atomics::detail
