// I added 10 and got 320. Copy this file anywhere:  nvcc minimal.cu && ./a.out
#include <cstdio>
#include <cstdlib>

// The aim is to add 10 for each warp. A warp's 32 threads usually run this line together, so it is
// tempting to think that it happens once. But each thread makes an addition of its own. They are
// all atomic, so a race checker finds nothing here. The code just asks for the wrong thing.
__global__ void mistake(int* total) { atomicAdd(total, 10); }

// To do something once for each warp, choose one of its threads. A thread's place in its warp is
// called its lane, and every warp has a lane 0, even a warp that is not full.
__global__ void fix(int* total) {
  const int lane = threadIdx.x % 32;  // for a block of one dimension, as here
  if (lane == 0) atomicAdd(total, 10);
}

// Every CUDA call returns an error code. This stops the program at the first one that failed.
void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

int main() {
  const int warps = 1, threads = 32 * warps;
  int* total = nullptr;  // will point into the GPU's memory
  int result = 0;
  check(cudaMalloc(&total, sizeof(int)));
  printf("wanted:  total %d\n", 10 * warps);

  check(cudaMemset(total, 0, sizeof(int)));
  mistake<<<1, threads>>>(total);
  check(cudaGetLastError());  // a launch returns nothing, so ask whether it started
  check(cudaMemcpy(&result, total, sizeof(int), cudaMemcpyDeviceToHost));  // waits for the kernel
  printf("mistake: total %d\n", result);

  check(cudaMemset(total, 0, sizeof(int)));
  fix<<<1, threads>>>(total);
  check(cudaGetLastError());
  check(cudaMemcpy(&result, total, sizeof(int), cudaMemcpyDeviceToHost));
  printf("fix:     total %d\n", result);

  check(cudaFree(total));
}
