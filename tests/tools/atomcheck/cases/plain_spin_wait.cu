// Thread 0 counts to 2000 while the other threads wait for it to pass 1000.
// The bug: a plain load in a waiting loop is read once, so the loop never sees the update.
// It never ends on a GPU, and was not run on one.
//@ run bug
//@ run fixed: -DFIXED
//@   gpu prints: result: 3 released (expected 3)
#include <cstdio>
#ifdef FIXED
#include <cuda/atomic>
#endif

__global__ void countAndWait(int* progress, int* released) {
  if (threadIdx.x == 0) {
    for (int step = 0; step < 2000; step++) atomicCAS(progress, step, step + 1);
    //~^[bug] also: plain_wait
  } else {
#ifdef FIXED
    cuda::atomic_ref<int, cuda::thread_scope_device> seen(*progress);
    while (seen.load(cuda::memory_order_acquire) < 1000) {
#else
    while (*progress < 1000) {  //~[bug] error: race (plain_wait)
                                //~^[bug] error: hang (read_once)
#endif
    }
    atomicAdd(released, 1);
  }
}

int main() {
  int *cells, released = 0;
  cudaMalloc(&cells, 2 * sizeof(int));
  cudaMemset(cells, 0, 2 * sizeof(int));
  countAndWait<<<1, 4>>>(cells, cells + 1);
  cudaMemcpy(&released, cells + 1, sizeof(int), cudaMemcpyDeviceToHost);
  printf("result: %d released (expected 3)\n", released);
  return released == 3 ? 0 : 1;
}
