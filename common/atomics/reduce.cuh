// Folding a whole array into one variable with any associative, commutative operation.
//
// Successful swaps on one address come one round trip to memory apart, so even a CAS loop for each
// block would cost more than the rest of a short reduction. Each block leaves a partial result
// instead, and the last to finish combines them and runs the only CAS loop, if
// the target has a value to keep.
#pragma once

#include "detail/launch.cuh"
#include "detail/reduce_block.cuh"
#include "detail/vectors.cuh"
#include "update.cuh"

namespace atomlab::atomics {

// Device memory for one reduction at a time. It needs no initialising.
template <class T>
struct ReduceScratch {
  static constexpr unsigned max_blocks = 4096;
  T partials[max_blocks];
  unsigned finished;
};

namespace detail {

inline constexpr int reduce_threads = 512;
inline constexpr int reduce_depth = 4;

template <class T, class Combine>
__global__ void __launch_bounds__(reduce_threads)
    reduce_kernel(const T* input, std::size_t size, T* target, bool keeps_target, Combine combine,
                  T identity, ReduceScratch<T>* scratch) {
  T value = identity;
  for_each_item<reduce_threads, reduce_depth>(input, size,
                                              [&](T item) { value = combine(value, item); });
  value = reduce_block<reduce_threads>(value, combine, identity);
  wait_for_predecessor();

  if (gridDim.x > 1) {
    bool is_last = false;
    if (threadIdx.x == 0) {
      scratch->partials[blockIdx.x] = value;
      // Releases this block's partial result, and acquires those of the blocks before it.
      cuda::atomic_ref<unsigned, cuda::thread_scope_device> finished(scratch->finished);
      is_last = finished.fetch_add(1, cuda::memory_order_acq_rel) == gridDim.x - 1;
    }
    if (__syncthreads_or(is_last) == 0) return;
    value = identity;
    for (unsigned b = threadIdx.x; b < gridDim.x; b += reduce_threads) {
      value = combine(value, scratch->partials[b]);
    }
    value = reduce_block<reduce_threads>(value, combine, identity);
  }
  if (threadIdx.x != 0) return;
  if (keeps_target) {
    fetch_update(reinterpret_cast<Bits<T>*>(target), [&](Bits<T> old) {
      return bit_cast<Bits<T>, T>(combine(bit_cast<T>(old), value));
    });
  } else {
    *target = value;
  }
}

struct ClearFinished {
  unsigned* finished;
  __device__ void operator()(unsigned /*thread*/) const { *finished = 0; }
};

template <class T, class Combine>
cudaError_t reduce(const T* input, std::size_t size, T* target, bool keeps_target, Combine combine,
                   T identity, ReduceScratch<T>* scratch, cudaStream_t stream) {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8);
  if (keeps_target && reinterpret_cast<std::uintptr_t>(target) % sizeof(T) != 0)
    return cudaErrorInvalidValue;
  const std::size_t blocks =
      divide_up(size, std::size_t{reduce_threads} * reduce_depth * Vector<T>::size);
  const auto kernel = reduce_kernel<T, Combine>;
  if (blocks <= 2)
    return launch(kernel, {1, reduce_threads}, stream, input, size, target, keeps_target, combine,
                  identity, scratch);
  // Several waves of blocks finish more evenly than one.
  const Shape shape{std::min<std::size_t>(blocks, ReduceScratch<T>::max_blocks), reduce_threads};
  return clear_then_launch(ClearFinished{&scratch->finished}, {1, 1}, kernel, shape, stream, input,
                           size, target, keeps_target, combine, identity, scratch);
}

}  // namespace detail

// Sets *target to the combination of all the items, or to `identity` if there are none. T is a
// number or a trivially copyable struct, of 4 or 8 bytes. Floating-point sums and products round
// differently from a loop over the items.
template <class T, class Combine>
cudaError_t reduce(const T* input, std::size_t size, T* target, Combine combine,
                   detail::Same<T> identity, ReduceScratch<T>* scratch,
                   cudaStream_t stream = nullptr) {
  return detail::reduce(input, size, target, false, combine, identity, scratch, stream);
}

// Combines the items into the value that *target already has, in one atomic step, so that other
// streams may be updating it too. An atomic needs an address that is a multiple of sizeof(T), which
// a struct need not have: any other is refused with cudaErrorInvalidValue.
template <class T, class Combine>
cudaError_t reduce_into(const T* input, std::size_t size, T* target, Combine combine,
                        detail::Same<T> identity, ReduceScratch<T>* scratch,
                        cudaStream_t stream = nullptr) {
  return detail::reduce(input, size, target, true, combine, identity, scratch, stream);
}

}  // namespace atomlab::atomics
