// A block's own sums, in shared memory, for the cells that it meets first. The hot ones nearly
// always are among those, and the others go straight to global memory.
#pragma once

#include <cuda/atomic>

#include "exact_sum.cuh"

namespace atomlab::atomics::detail {

// The hint keeps the sums in the L2 cache while the input streams through it.
__device__ inline void add_to_global(Sum* cell, Sum amount) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  unsigned long long policy = 0;
  asm("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
  asm volatile(
      "red.global.add.L2::cache_hint.u64 [%0], %1, %2;" ::"l"(__cvta_generic_to_global(cell)),
      "l"(amount), "l"(policy));
#else
  atomicAdd(cell, amount);
#endif
}

// Every thread of the block calls the constructor and flush().
class SumCache {
 public:
  static constexpr unsigned no_cell = ~0U;
  static constexpr unsigned usual_bits = 12, most_bits = 14;
  __host__ __device__ static constexpr std::size_t bytes_for(unsigned slot_bits) {
    return 3 * sizeof(unsigned) << slot_bits;
  }

  __device__ SumCache(Sum* cells, unsigned* shared, unsigned slot_bits)
      : cells_(cells),
        bits_(slot_bits),
        slots_(1U << bits_),
        owners_(shared),
        lows_(owners_ + slots_),
        highs_(lows_ + slots_) {
    for (unsigned n = threadIdx.x; n < slots_; n += blockDim.x) {
      owners_[n] = no_cell;
      lows_[n] = highs_[n] = 0;
    }
    __syncthreads();
  }

  // A thread adds up a run of one cell by itself.
  __device__ void add(unsigned cell, Sum amount) {
    if (cell != run_cell_ && run_ != 0) add_run();
    run_ = (cell == run_cell_ ? run_ : 0) + amount;
    run_cell_ = cell;
  }

  __device__ void flush() const {
    if (run_ != 0) add_run();
    __syncthreads();
    for (unsigned n = threadIdx.x; n < slots_; n += blockDim.x) {
      if (owners_[n] != no_cell)
        add_to_global(&cells_[owners_[n]], Sum{highs_[n]} << 32 | lows_[n]);
    }
  }

 private:
  __device__ void add_run() const {
    const unsigned cell = run_cell_;
    // Near cells never share a slot, and far ones that do in this block do not in the next.
    const unsigned scrambled = (cell >> bits_) * (0x9E3779B1 + 0x3C6EF372 * blockIdx.x);
    const unsigned n = (cell + (scrambled >> (32 - most_bits))) & (slots_ - 1);
    unsigned owner = cuda::atomic_ref<unsigned, cuda::thread_scope_block>(owners_[n])
                         .load(cuda::memory_order_relaxed);
    if (owner == no_cell) owner = atomicCAS_block(&owners_[n], no_cell, cell);
    if (owner != no_cell && owner != cell) return add_to_global(&cells_[cell], run_);
    const unsigned low = run_, old = atomicAdd_block(&lows_[n], low);
    const unsigned high = unsigned(run_ >> 32) + (old + low < old ? 1 : 0);
    if (high != 0) atomicAdd_block(&highs_[n], high);
  }

  Sum* cells_;
  unsigned bits_, slots_;
  unsigned *owners_, *lows_, *highs_;  // a 64-bit add on shared memory would be a CAS loop
  unsigned run_cell_ = no_cell;
  Sum run_ = 0;
};

}  // namespace atomlab::atomics::detail
