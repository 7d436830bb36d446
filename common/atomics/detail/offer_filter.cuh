// What a block has lately offered as each bin's greatest exponent. Most offers for a hot bin are no
// better than one of those, and need not queue for its address in global memory.
#pragma once

#include <cuda/atomic>

namespace atomlab::atomics::detail {

// Every thread of the block calls the constructor.
class OfferFilter {
 public:
  static constexpr unsigned slots = 4096;

  __device__ explicit OfferFilter(unsigned* shared) : offers_(shared) {
    for (unsigned n = threadIdx.x; n < slots; n += blockDim.x) offers_[n] = 0;
    __syncthreads();
  }

  // False only if another call has returned true for this bin, and for at least this exponent.
  __device__ bool admits(unsigned bin, unsigned exponent) const {
    // The slot and the tag together name the bin.
    const unsigned tag = bin / slots, own = tag << 8 | exponent;
    unsigned* const slot = &offers_[(bin + (tag * 0x9E3779B1 >> 20)) % slots];
    const auto covers = [&](unsigned offer) { return offer >> 8 == tag && offer >= own; };
    const unsigned seen = cuda::atomic_ref<unsigned, cuda::thread_scope_block>(*slot).load(
        cuda::memory_order_relaxed);
    return !covers(seen) && !covers(atomicExch_block(slot, own));
  }

 private:
  unsigned* offers_;
};

}  // namespace atomlab::atomics::detail
