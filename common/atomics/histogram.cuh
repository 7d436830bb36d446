// Counting the bytes of an array into 256 bins, at the same speed for any data.
#pragma once

#include "detail/launch.cuh"
#include "detail/vectors.cuh"

namespace atomlab::atomics {

inline constexpr int histogram_bins = 256;

namespace detail {

inline constexpr int histogram_threads = 512;
inline constexpr int histogram_depth = 4;
// Few, long-lived blocks, because each pays for clearing and adding up its copies of the bins.
inline constexpr int histogram_blocks_per_multiprocessor = 2;

// Each lane has a copy of the bins, laid out so that lane n uses only bank n of shared memory. No
// two lanes of a warp then ever meet, on a bank or on a bin.
template <class Counter>
__global__ void __launch_bounds__(histogram_threads, histogram_blocks_per_multiprocessor)
    histogram_kernel(const unsigned char* input, std::size_t size, Counter* bins) {
  __shared__ unsigned copies[histogram_bins][32];
  const unsigned lane = threadIdx.x % 32;
  for (unsigned bin = threadIdx.x / 32; bin < histogram_bins; bin += histogram_threads / 32) {
    copies[bin][lane] = 0;
  }
  __syncthreads();
  for_each_item<histogram_threads, histogram_depth>(
      input, size, [&](unsigned byte) { atomicAdd(&copies[byte][lane], 1); });
  __syncthreads();

  const unsigned bin = threadIdx.x;
  if (bin >= histogram_bins) return;
  Counter total = 0;
#pragma unroll
  for (unsigned n = 0; n < 32; ++n) total += copies[bin][(lane + n) % 32];
  wait_for_predecessor();
  if (total > 0) atomicAdd(&bins[bin], total);
}

template <class Counter>
struct ClearBins {
  Counter* bins;
  __device__ void operator()(unsigned bin) const { bins[bin] = 0; }
};

}  // namespace detail

// Sets bins[b] to the number of input bytes that equal b. Counter is unsigned or unsigned long
// long; an input too long for it is refused with cudaErrorInvalidValue.
template <class Counter>
cudaError_t histogram(const unsigned char* input, std::size_t size, Counter* bins,
                      cudaStream_t stream = nullptr) {
  static_assert(std::is_same_v<Counter, unsigned> || std::is_same_v<Counter, unsigned long long>);
  if (static_cast<Counter>(size) != size) return cudaErrorInvalidValue;
  constexpr std::size_t bytes_a_pass =
      std::size_t{16} * detail::histogram_threads * detail::histogram_depth;
  detail::Shape shape{detail::divide_up(size, bytes_a_pass), detail::histogram_threads};
  const cudaError_t status =
      detail::limit_blocks(shape, detail::histogram_blocks_per_multiprocessor);
  if (status != cudaSuccess) return status;
  // No block may count so much that a 32-bit copy of a bin could overflow.
  shape.blocks = std::max(shape.blocks, detail::divide_up(size, std::size_t{1} << 36));
  return detail::clear_then_launch(detail::ClearBins<Counter>{bins}, {1, histogram_bins},
                                   detail::histogram_kernel<Counter>, shape, stream, input, size,
                                   bins);
}

}  // namespace atomlab::atomics
