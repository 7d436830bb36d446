// Each block waits for the running total of those before it, and passes its own on.
// The bug: volatile words pass a running total from block to block.
//@ run bug
//@ run strict: --strict
//@   exit: 1
//@ run fixed: -DFIXED
//@   prints: result: 29 (expected 29)
#include <cstdio>
#ifdef FIXED
#include <cuda/atomic>

using Atomic = cuda::atomic_ref<int, cuda::thread_scope_device>;
#endif

__managed__ int totals[9] = {1};

#ifdef FIXED
__global__ void scan(int* total) {
  const Atomic before(total[blockIdx.x]), after(total[blockIdx.x + 1]);
  before.wait(0);
  after.store(before.load() + blockIdx.x);
  after.notify_all();
#else
__global__ void scan(volatile int* total) {
  int before;
  do {
    before = total[blockIdx.x];  //~[bug strict] also: volatile_for_atomic
  } while (before == 0);
  total[blockIdx.x + 1] = before + blockIdx.x;  //~[bug strict] warning: race (volatile_for_atomic)
#endif
}

int main() {
#ifndef FIXED
  scan<<<8, 1>>>(totals);
#else
  int* total = totals;
  void* arguments[] = {&total};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(scan), 8, 1, arguments);
#endif
  cudaDeviceSynchronize();
  printf("result: %d (expected 29)\n", totals[8]);
}
