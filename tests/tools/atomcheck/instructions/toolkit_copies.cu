// The toolkit's own ways to copy asynchronously, each on data that the kernel has just written.
// cuda::memcpy_async asks for no proxy fence.
//@ run: -arch=sm_90
//@   gpu prints: result: 4 9
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

#include <cstdio>
#include <cuda/barrier>
#include <cuda/pipeline>

#pragma nv_diag_suppress static_var_with_dynamic_init
namespace cg = cooperative_groups;
using Aligned = cuda::aligned_size_t<16>;

const int THREADS = 64, TILES = 6, STAGES = 2;
__managed__ __align__(16) int data[2][TILES][THREADS];

// Each way adds 1 to every item, in place, by way of shared memory.
__global__ void bump() {
  __shared__ alignas(16) int tile[STAGES][THREADS];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, STAGES> state;
  const cg::thread_block block = cg::this_thread_block();
  const int me = threadIdx.x;
  const auto own = data[blockIdx.x];
  const auto use = [&](int n) { own[n][me] = tile[n % STAGES][THREADS - 1 - me] + 1; };
  if (me == 0) init(&barrier, THREADS);
  for (int n = 0; n < TILES; n++) own[n][me] = tile[0][me] = n;
  block.sync();

  for (int n = 0; n < 2 * TILES; n++) {
    int *to = tile[n % STAGES], *from = own[n % TILES];
    if (n < TILES) cuda::memcpy_async(block, to, from, Aligned(sizeof tile[0]), barrier);
    if (n >= TILES) cuda::memcpy_async(to + me, from + me, sizeof(int), barrier);
    barrier.arrive_and_wait();
    use(n % TILES);
  }
  block.sync();

  for (int n = 0; n < TILES; n++) {
    cg::memcpy_async(block, tile[n % STAGES], own[n], sizeof tile[0]);
    cg::wait(block);
    use(n);
  }
  block.sync();

  auto pipeline = cuda::make_pipeline(block, &state);
  for (int fetched = 0, n = 0; n < TILES; n++) {
    for (; fetched < TILES && fetched < n + STAGES; fetched++) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, tile[fetched % STAGES], own[fetched], Aligned(sizeof tile[0]),
                         pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    use(n);
    pipeline.consumer_release();
  }
}

int main() {
  bump<<<2, THREADS>>>();
  cudaDeviceSynchronize();
  printf("result: %d %d\n", data[0][0][0], data[1][TILES - 1][THREADS - 1]);
}
