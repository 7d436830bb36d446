#include <cstdio>
#include <cstdlib>

// Both kernels pass the program's own check, so only the simulator can fail the racy one.
__global__ void count_atomically(int* total) { atomicAdd(total, 1); }
__global__ void count_plainly(int* total) { *total += 1; }

int main(int argc, char** /*argv*/) {
  int* total = nullptr;
  if (cudaMallocManaged(&total, sizeof(int)) != cudaSuccess) return 9;
  *total = 0;
  if (argc > 1) {
    count_plainly<<<2, 32>>>(total);
  } else {
    count_atomically<<<2, 32>>>(total);
  }
  if (cudaDeviceSynchronize() != cudaSuccess) return 9;
  std::printf("total %d\n", *total);
  if (argc > 2) std::abort();
  return *total > 0 ? 0 : 9;
}
