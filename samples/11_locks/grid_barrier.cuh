// A barrier for the whole grid: no thread goes on until the threads of every block have arrived.
#pragma once

#include <cooperative_groups.h>

#include <cuda/atomic>

#include "gold.hpp"
#include "harness/cooperative.hpp"
#include "harness/harness.hpp"

namespace atomlab {

struct Ring {
  int* arrived;
  int* values;
  int* received;  // what each thread read from the next block; -1 if it gave up
  int max_tries;
};

// A barrier for the whole grid, good for one use. Its ordering is right. But unlike a lock it waits
// for blocks that may not have started, and that may not start until a waiting block ends.
__device__ inline bool hand_made_barrier(Ring ring) {
  __syncthreads();
  bool all_here = false;
  if (threadIdx.x == 0) {
    const cuda::atomic_ref<int, cuda::thread_scope_device> arrived(*ring.arrived);
    arrived.fetch_add(1, cuda::memory_order_release);
    for (int tries = 0; !all_here && tries < ring.max_tries; ++tries) {
      all_here = arrived.load(cuda::memory_order_acquire) == int(gridDim.x);
    }
  }
  return __syncthreads_or(all_here) != 0;  // waits for thread 0, and gives every thread its answer
}

// The library's barrier. It needs a cooperative launch, in which every block is sure to arrive.
__device__ inline bool grid_sync(Ring) {
  cooperative_groups::this_grid().sync();
  return true;
}

// Every thread writes a value, and after the barrier reads one that the next block wrote.
template <bool barrier(Ring)>
__global__ void pass_round(Ring ring) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  ring.values[i] = int(i);
  ring.received[i] = barrier(ring) ? ring.values[(i + blockDim.x) % (gridDim.x * blockDim.x)] : -1;
}

// A cooperative launch promises that all its blocks run at the same time. An ordinary one does not.
enum class Launch { ordinary, cooperative };

inline Outcome run_ring(const Run& run, Launch launch, void kernel(Ring), int max_tries) {
  const DeviceValue arrived("arrived", 0);
  const DeviceBuffer<int> values("values", run.total_threads());
  const DeviceBuffer<int> received("received", run.total_threads());
  const Ring ring{arrived, values, received, max_tries};
  if (launch == Launch::cooperative) {
    launch_cooperative(kernel, run.blocks, run.threads, ring);
  } else {
    kernel<<<run.blocks, run.threads>>>(ring);
    finish_launch();
  }
  return gold::judge_ring(run, launch == Launch::cooperative, received.to_host());
}

}  // namespace atomlab
