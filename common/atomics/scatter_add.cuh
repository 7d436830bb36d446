// sums[keys[i]] += values[i] for a whole array, with the same bits on every run.
//
// Each bin's sum is kept in integers, whose order of adding cannot matter. One kernel surveys the
// values' exponents, one plans and clears the integers that those need, up to two find each
// bin's greatest value if the plan asks for it, one adds, and one rounds.
#pragma once

#include "detail/launch.cuh"
#include "detail/scatter_kernels.cuh"
#include "detail/short_scatter.cuh"

namespace atomlab::atomics {

enum class Accuracy {
  // Where exact sums would be slow, each value is first cut to a unit that the largest value of its
  // own bin sets. The error stays well within that of adding the bin's values as floats.
  fixed_point,
  // Each bin is the float nearest to its true sum. It is slower if there are very many bins, and
  // the values are spread over many powers of two.
  exact
};

namespace detail {

// It never shrinks as the pairs or the bins grow, so scratch memory also serves any smaller call.
constexpr std::size_t most_cells(std::size_t size, std::size_t bins, Accuracy accuracy) {
  const std::size_t all = most_bands(band_width(std::min<std::size_t>(size, 0xFFFFFFFF))) * bins;
  if (accuracy == Accuracy::exact) return all;
  return std::min(all, cheap_cells + std::max(3 * bins, size / 2));
}

template <class Key>
Scatter<Key> scatter_job(const Key* keys, const float* values, std::size_t size, float* sums,
                         std::size_t bins, Accuracy accuracy, void* scratch) {
  const bool is_sparse =
      size <= most_short_pairs ? size < bins : size <= Leader::indices && 2 * size + 65536 <= bins;
  return {keys,
          values,
          size,
          reinterpret_cast<unsigned*>(sums),
          unsigned(bins),
          static_cast<ScatterHeader*>(scratch),
          band_width(size),
          accuracy == Accuracy::exact,
          is_sparse,
          cheap_cells,
          most_cells(size, bins, accuracy)};
}

// A large cache is worth its clearing only for many pairs, and many bins.
template <class Key>
cudaError_t choose_cache(const Scatter<Key>& job, unsigned& slot_bits) {
  slot_bits = SumCache::usual_bits;
  if (job.bins <= 1U << slot_bits || job.size < 1 << 23) return cudaSuccess;
  int room = 0;
  const cudaError_t status = device_attribute(room, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  if (status != cudaSuccess) return status;
  while (slot_bits < SumCache::most_bits && SumCache::bytes_for(slot_bits + 1) <= std::size_t(room))
    ++slot_bits;
  return cudaFuncSetAttribute(add_kernel<Key>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                              SumCache::bytes_for(slot_bits));
}

template <class Key>
cudaError_t scatter_add(const Scatter<Key>& job, cudaStream_t stream) {
  int multiprocessors = 1;
  unsigned slot_bits = 0;
  cudaError_t status = device_attribute(multiprocessors, cudaDevAttrMultiProcessorCount);
  if (status == cudaSuccess) status = choose_cache(job, slot_bits);
  if (status != cudaSuccess) return status;

  const auto blocks_for = [&](std::size_t items, std::size_t each, int per_multiprocessor) {
    return std::clamp<std::size_t>(divide_up(items, each * scatter_threads), 1,
                                   std::min(per_multiprocessor * multiprocessors, most_surveys));
  };
  const std::size_t places = job.cells_in_band();
  if (job.size <= most_short_pairs) {
    // A block for each 128 bins that may be used, and one for each 8,192 that it must zero.
    return launch(short_scatter_kernel<Key>,
                  {blocks_for(8 * places + job.bins / 8, 1, 1), scatter_threads}, stream, job);
  }
  const auto then = [&](auto kernel, Shape shape, auto... more) {
    if (status == cudaSuccess) status = launch_dependent(kernel, shape, stream, job, more...);
  };
  const unsigned surveys = blocks_for(job.size, 16, 2);
  const std::size_t stretches = blocks_for(job.size, 4, 1);
  status = launch(survey_kernel<Key>, {surveys, scatter_threads}, stream, job);
  then(plan_kernel<Key>, {blocks_for(job.bins, 1, 2), most_surveys}, surveys);
  if (job.may_be_by_bin()) {
    then(find_leaders_kernel<Key>, {stretches, scatter_threads});
    if (!job.is_sparse) then(pack_leaders_kernel<Key>, {blocks_for(job.bins, 1, 4), 512});
  }
  then(add_kernel<Key>, {stretches, scatter_threads, SumCache::bytes_for(slot_bits)}, slot_bits);
  then(round_kernel<Key>, {places / 512 + 1, 256});
  return status;
}

}  // namespace detail

// How many bytes of scratch memory scatter_add needs. It touches only those that the values need.
constexpr std::size_t scatter_add_scratch(std::size_t size, std::size_t bins,
                                          Accuracy accuracy = Accuracy::exact) {
  return sizeof(detail::ScatterHeader) +
         detail::most_cells(size, bins, accuracy) * sizeof(detail::Sum);
}

// Sets sums[k] to the sum of the values whose key is k, whatever the order of the pairs. A key that
// is negative, or not below `bins`, is left out. A bin with a NaN or with both infinities gets NaN,
// and one with a single kind of infinity gets that. Key is int or unsigned. The scratch memory
// needs no initialising, and must be aligned to 8 bytes. docs/reference/helpers.md has the error
// bounds.
template <class Key>
cudaError_t scatter_add(const Key* keys, const float* values, std::size_t size, float* sums,
                        std::size_t bins, Accuracy accuracy, void* scratch,
                        cudaStream_t stream = nullptr) {
  static_assert(std::is_same_v<Key, int> || std::is_same_v<Key, unsigned>);
  if (size > 0xFFFFFFFF || bins > std::size_t{1} << 26) return cudaErrorInvalidValue;
  if (bins == 0) return cudaSuccess;
  return detail::scatter_add(detail::scatter_job(keys, values, size, sums, bins, accuracy, scratch),
                             stream);
}

// The same, with Accuracy::exact.
template <class Key>
cudaError_t scatter_add(const Key* keys, const float* values, std::size_t size, float* sums,
                        std::size_t bins, void* scratch, cudaStream_t stream = nullptr) {
  return scatter_add(keys, values, size, sums, bins, Accuracy::exact, scratch, stream);
}

}  // namespace atomlab::atomics
