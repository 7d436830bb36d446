// Combining one value from each thread of a block.
#pragma once

#include <cstring>

namespace atomlab::atomics::detail {

// A T as shuffles and shared memory can hold it, whatever its members and constructors.
template <class T>
struct Words {
  static_assert(sizeof(T) % 4 == 0);
  unsigned words[sizeof(T) / 4];

  __device__ static Words of(const T& value) {
    Words result;
    memcpy(result.words, &value, sizeof(T));
    return result;
  }
  __device__ T value() const {
    T result;
    memcpy(static_cast<void*>(&result), words, sizeof(T));
    return result;
  }
};

// The result is valid in thread 0. A barrier must lie between two calls.
template <int threads, class T, class Combine>
__device__ T reduce_block(T value, Combine combine, T identity) {
  __shared__ Words<T> by_warp[threads / 32];
  const auto reduce_warp = [&] {
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) {
      Words<T> other = Words<T>::of(value);
#pragma unroll
      for (unsigned& word : other.words) word = __shfl_xor_sync(~0U, word, distance);
      value = combine(value, other.value());
    }
  };
  reduce_warp();
  if (threadIdx.x % 32 == 0) by_warp[threadIdx.x / 32] = Words<T>::of(value);
  __syncthreads();
  if (threadIdx.x >= 32) return value;
  value = threadIdx.x < threads / 32 ? by_warp[threadIdx.x].value() : identity;
  reduce_warp();
  return value;
}

}  // namespace atomlab::atomics::detail
