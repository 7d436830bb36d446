// Each block waits for the running total of those before it, and passes its own on.
#include <cstdio>
#include <cuda/atomic>

using Atomic = cuda::atomic_ref<int, cuda::thread_scope_device>;

__managed__ int totals[9] = {1};

__global__ void scan(int* total) {
  const Atomic before(total[blockIdx.x]), after(total[blockIdx.x + 1]);
  before.wait(0);
  after.store(before.load() + blockIdx.x);
  after.notify_all();
}

int main() {
  int* total = totals;
  void* arguments[] = {&total};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(scan), 8, 1, arguments);
  cudaDeviceSynchronize();
  printf("result: %d (expected 29)\n", totals[8]);
}
