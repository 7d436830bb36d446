#include <unistd.h>

#include <cstdio>

__global__ void set_in_library(int* cell) { *cell = 1; }

extern "C" void launch_in_library(int* cell, cudaStream_t stream) {
  set_in_library<<<1, 1, 0, stream>>>(cell);
}

// The system call fails if the simulator has protected the page and does not see the call.
extern "C" int read_and_launch() {
  int* cell = nullptr;
  cudaMallocManaged(&cell, sizeof(int));
  if (read(STDIN_FILENO, cell, sizeof(int)) != sizeof(int)) return 9;
  launch_in_library(cell, nullptr);
  cudaDeviceSynchronize();
  std::printf("cell %d\n", *cell);
  return 0;
}
