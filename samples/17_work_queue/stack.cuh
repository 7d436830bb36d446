// A stack of free buffers, kept as a linked list, and the ABA problem.
//
// The bug needs one thread to pause at just the wrong moment, which is rare. Here two barriers make
// it pause there, so that it shows on every run.
#pragma once

#include <cuda/atomic>

#include "gold.hpp"
#include "harness/harness.hpp"

namespace atomlab {

// Its low half is the buffer on top, or 0 for none. Its high half is the tag.
using Top = unsigned long long;
using Link = cuda::atomic_ref<int, cuda::thread_scope_device>;

// The fix is the tag. It goes up with every change, so a top that has come back is not the same
// word.
template <bool with_tag>
struct Stack {
  Top* top;
  int* below;  // for each buffer, the one under it

  __device__ auto atomic_top() const {
    return cuda::atomic_ref<Top, cuda::thread_scope_device>(*top);
  }

  // If another thread has changed the top, this fails, and updates `seen`.
  __device__ bool replace_top(Top& seen, int buffer) const {
    const Top tag = with_tag ? (seen >> 32) + 1 : 0;
    return atomic_top().compare_exchange_strong(seen, tag << 32 | unsigned(buffer),
                                                cuda::memory_order_acq_rel);
  }

  __device__ int under(Top seen) const {
    return Link(below[int(seen)]).load(cuda::memory_order_relaxed);
  }

  // A CAS fails only when another thread's has succeeded, so these loops end.
  __device__ int pop() const {
    Top seen = atomic_top().load(cuda::memory_order_acquire);
    while (int(seen) != 0 && !replace_top(seen, under(seen))) {
    }
    return int(seen);
  }

  __device__ void push(int buffer) const {
    Top seen = atomic_top().load(cuda::memory_order_relaxed);
    do {
      Link(below[buffer]).store(int(seen), cuda::memory_order_relaxed);
    } while (!replace_top(seen, buffer));
  }
};

// The stack starts as 1 on 2 on 3. `held` gets the buffers that the two threads end up with.
template <bool with_tag>
__global__ void interrupt_a_pop(Stack<with_tag> stack, int* held) {
  if (blockIdx.x != 0) return;
  Top seen = 0;
  int second = 0;
  if (threadIdx.x == 0) {  // thread 0 begins a pop: it sees 1 on top, and 2 under it
    seen = stack.atomic_top().load(cuda::memory_order_acquire);
    second = stack.under(seen);
  }
  __syncthreads();
  if (threadIdx.x == 1) {  // thread 1 takes 1 and 2, and gives 1 back
    const int first = stack.pop();
    held[0] = stack.pop();
    stack.push(first);
  }
  __syncthreads();
  if (threadIdx.x == 0) {  // 1 is on top again, so with no tag this CAS succeeds, and puts 2 on top
    held[1] = stack.replace_top(seen, second) ? int(seen) : stack.pop();
    held[2] = stack.pop();
  }
}

template <bool with_tag>
Outcome run_stack(const Run& run) {
  if (run.threads < 2) throw Skip{"it takes two threads"};
  const DeviceValue<Top> top("top", 1);
  const DeviceBuffer below("below", std::vector{0, 2, 3, 0});
  const DeviceBuffer<int> held("held", 3);
  interrupt_a_pop<with_tag><<<run.blocks, run.threads>>>({top, below}, held);
  finish_launch();
  return gold::judge_stack(with_tag, held.to_host());
}

}  // namespace atomlab
