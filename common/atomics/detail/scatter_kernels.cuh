// The kernels of scatter_add, in the order in which they run.
#pragma once

#include "launch.cuh"
#include "offer_filter.cuh"
#include "reduce_block.cuh"
#include "scatter_job.cuh"
#include "sum_cache.cuh"

namespace atomlab::atomics::detail {

template <class Key>
__global__ void __launch_bounds__(scatter_threads, 2) survey_kernel(Scatter<Key> job) {
  Survey own;
  for_each_item<scatter_threads, 4>(job.values, job.size, [&](float value) { own.add(value); });
  own = reduce_block<scatter_threads>(own, Plus{}, Survey{});
  if (threadIdx.x == 0) job.header->surveys[blockIdx.x] = own;
}

// The whole grid calls this. It ends at the front, which is the likeliest to be wanted from the
// cache.
template <class T>
__device__ void clear_backwards(T* items, std::size_t count) {
  const std::size_t first = blockIdx.x * blockDim.x + threadIdx.x;
  for (std::ptrdiff_t i = (count + 31) / 32 * 32 - 1 - first; i >= 0; i -= gridDim.x * blockDim.x) {
    if (std::size_t(i) < count) items[i] = 0;
  }
}

// Each block comes to the same plan, and clears its share of what that needs.
template <class Key>
__global__ void __launch_bounds__(most_surveys) plan_kernel(Scatter<Key> job, unsigned surveys) {
  __shared__ ScatterPlan plan;
  wait_for_predecessor();
  const Survey all = reduce_block<most_surveys>(
      threadIdx.x < surveys ? job.header->surveys[threadIdx.x] : Survey{}, Plus{}, Survey{});
  if (threadIdx.x == 0) {
    plan = job.plan_for(all);
    if (blockIdx.x == 0) job.header->plan = plan;
  }
  __syncthreads();
  if (!job.packs_leaders(plan))
    clear_backwards(job.cells(), std::size_t{job.cells_in_band()} * plan.bands.count);
  if (plan.is_by_bin) clear_backwards(job.sums, job.bins);
}

template <class Key>
__global__ void __launch_bounds__(scatter_threads, 1) find_leaders_kernel(Scatter<Key> job) {
  __shared__ unsigned offers[OfferFilter::slots];
  const OfferFilter filter(offers);
  wait_for_predecessor();
  if (!job.header->plan.is_by_bin) return;

  // Loading the leader first would save most atomics, but such a load costs nearly as much as one.
  for_each_pair<2>(job, [&](const Pair& pair) {
    const int exponent = exponent_of(pair.value);
    if (pair.key < job.bins && !is_zero(pair.value) && filter.admits(pair.key, exponent))
      atomicMax(&job.sums[pair.key], Leader::of(exponent, job.is_sparse ? pair.index : 0).word);
  });
}

// A byte for each bin fits in the L2 cache beside the cells, where a word may not. The cells are
// cleared only now, so that they are still there when the adding begins.
template <class Key>
__global__ void pack_leaders_kernel(Scatter<Key> job) {
  wait_for_predecessor();
  const ScatterPlan plan = job.header->plan;
  if (!job.packs_leaders(plan)) return;
#pragma unroll 8
  for (unsigned bin = blockIdx.x * blockDim.x + threadIdx.x; bin < job.bins;
       bin += gridDim.x * blockDim.x) {
    job.leading_exponents(plan.bands)[bin] = Leader{__ldcs(&job.sums[bin])}.exponent();
    job.cells()[bin] = 0;
  }
}

template <class Key>
__global__ void __launch_bounds__(scatter_threads)
    add_kernel(Scatter<Key> job, unsigned slot_bits) {
  extern __shared__ unsigned cache_words[];
  SumCache cache(job.cells(), cache_words, slot_bits);
  wait_for_predecessor();
  const ScatterPlan plan = job.header->plan;
  const unsigned reciprocal = plan.bands.reciprocal();

  if (plan.is_by_bin) {
    unsigned char* const exponents = job.leading_exponents(plan.bands);
    const auto leader_of = [&](const Pair& pair) {
      if (pair.key >= job.bins) return Leader{};
      return job.is_sparse ? Leader{job.sums[pair.key]} : Leader::of(exponents[pair.key], 0);
    };
    for_each_pair<2>(job, leader_of, [&](const Pair& pair, Leader leader) {
      const unsigned place = job.is_sparse ? leader.index() : pair.key;
      if (job.is_sparse) exponents[pair.index] = place == pair.index ? leader.exponent() : 0;
      if (pair.key >= job.bins || is_zero(pair.value)) return;
      const Term term = plan.bands.from(leader.exponent()).cut_term_of(pair.value, reciprocal);
      cache.add(term.band * job.cells_in_band() + place, term.amount);
    });
  } else {
    for_each_pair<4>(job, [&](const Pair& pair) {
      if (pair.key >= job.bins || is_zero(pair.value)) return;
      const Term term = plan.bands.term_of(pair.value, reciprocal);
      cache.add(term.band * job.bins + pair.key, term.amount);
    });
  }
  cache.flush();
}

template <class Key>
__global__ void round_kernel(Scatter<Key> job) {
  wait_for_predecessor();
  const ScatterPlan plan = job.header->plan;
  const unsigned places = job.cells_in_band();
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < places;
       i += gridDim.x * blockDim.x) {
    Bands bands = plan.bands;
    if (plan.is_by_bin) {
      const int top = job.leading_exponents(bands)[i];
      if (top == 0) continue;
      bands = bands.from(top);
    }
    const unsigned bin = job.bin_at(i);
    job.sums[bin] = bands.total(job.cells() + i, places);
  }
}

}  // namespace atomlab::atomics::detail
