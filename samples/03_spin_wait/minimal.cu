// A wait that misses its update, and the fix. Copy this file anywhere:  nvcc minimal.cu && ./a.out
#include <cstdio>
#include <cstdlib>

const int writer = 0, reader = 32;  // two threads of one block, in different warps
const int max_tries = 1000000;      // the reader gives up after this many, so the GPU cannot hang

// A __device__ function runs on the GPU, and is called from a kernel.
__device__ void count_up(int* counter, int goal) {
  for (int step = 0; step < goal; ++step) atomicAdd(counter, 1);
}

// *counter is a plain read, so the compiler may assume that no other thread changes the counter.
// It loads the counter once, and the reader never looks again. (A debug build, -G, hides this.)
__global__ void mistake(int* counter, int* seen, int goal) {
  if (blockIdx.x != 0) return;  // there is only one writer and one reader
  if (threadIdx.x == writer) {
    count_up(counter, goal);
  } else if (threadIdx.x == reader) {
    int value = 0;
    for (int tries = 0; value < goal && tries < max_tries; ++tries) value = *counter;
    *seen = value;
  }
}

// Adding 0 changes nothing and returns the counter's value, so it is an atomic read that works on
// every GPU. In new code, prefer the load() of cuda::atomic_ref, as spin_wait.cu does.
__global__ void fix(int* counter, int* seen, int goal) {
  if (blockIdx.x != 0) return;  // there is only one writer and one reader
  if (threadIdx.x == writer) {
    count_up(counter, goal);
  } else if (threadIdx.x == reader) {
    int value = 0;
    for (int tries = 0; value < goal && tries < max_tries; ++tries) value = atomicAdd(counter, 0);
    *seen = value;
  }
}

// Every CUDA call returns an error code. This stops the program at the first one that failed.
void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

int main() {
  const int goal = 1000;  // the writer counts up to this, and the reader waits for it
  int *counter = nullptr, *seen = nullptr;  // seen will hold the last value that the reader saw
  int result = 0;
  check(cudaMalloc(&counter, sizeof(int)));
  check(cudaMalloc(&seen, sizeof(int)));
  printf("wanted:  value seen %d\n", goal);

  check(cudaMemset(counter, 0, sizeof(int)));
  mistake<<<1, reader + 32>>>(counter, seen, goal);
  check(cudaGetLastError());
  check(cudaMemcpy(&result, seen, sizeof(int), cudaMemcpyDeviceToHost));  // waits for the kernel
  printf("mistake: value seen %d%s\n", result, result < goal ? ", and then it gave up" : "");

  check(cudaMemset(counter, 0, sizeof(int)));
  fix<<<1, reader + 32>>>(counter, seen, goal);
  check(cudaGetLastError());
  check(cudaMemcpy(&result, seen, sizeof(int), cudaMemcpyDeviceToHost));
  printf("fix:     value seen %d%s\n", result, result < goal ? ", and then it gave up" : "");

  check(cudaFree(counter));
  check(cudaFree(seen));
}
