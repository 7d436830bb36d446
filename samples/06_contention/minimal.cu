// Slow atomics and their fix, in plain CUDA. Copy this file anywhere:  nvcc minimal.cu && ./a.out
#include <cstdio>
#include <cstdlib>

const int blocks = 1024, threads = 256;
static_assert(threads >= 3, "fix needs a thread in each block for each total");

// Thread i adds i % 10 to total number i % 3. The answer is right: the mistake is only the cost.
// Atomics on one address take turns, so all 262,144 threads wait in just three queues.
__global__ void mistake(int* totals) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&totals[i % 3], i % 10);
}

// Each block adds up its own share first, and then sends only three atomics to the real totals.
__global__ void fix(int* totals) {
  __shared__ int ours[3];  // shared memory: every block has a copy of its own
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x < 3) ours[threadIdx.x] = 0;
  __syncthreads();  // wait for the whole block, so that nobody adds before the zeros are there
  atomicAdd(&ours[i % 3], i % 10);
  __syncthreads();  // wait again, so that the block's sums are complete before they are sent
  if (threadIdx.x < 3) atomicAdd(&totals[threadIdx.x], ours[threadIdx.x]);
}

// Every CUDA call returns an error code. This stops the program at the first one that failed.
void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

// Runs the kernel that it is given, prints the totals, and returns the time in milliseconds.
float run(const char* label, void (*kernel)(int*)) {
  int* totals = nullptr;
  int result[3];
  cudaEvent_t start, stop;  // an event notes the time at which the GPU reaches it
  check(cudaMalloc(&totals, sizeof(result)));
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  for (int round = 0; round < 2; ++round) {  // a first launch is slow, so keep the second's time
    check(cudaMemset(totals, 0, sizeof(result)));
    check(cudaEventRecord(start));
    kernel<<<blocks, threads>>>(totals);
    check(cudaGetLastError());
    check(cudaEventRecord(stop));
  }
  check(cudaMemcpy(result, totals, sizeof(result), cudaMemcpyDeviceToHost));  // waits for the GPU
  printf("%-8s totals %d %d %d\n", label, result[0], result[1], result[2]);
  float ms = 0;
  check(cudaEventElapsedTime(&ms, start, stop));
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  check(cudaFree(totals));
  return ms;
}

int main() {
  int wanted[3] = {};
  for (int i = 0; i < blocks * threads; ++i) wanted[i % 3] += i % 10;
  printf("wanted:  totals %d %d %d\n", wanted[0], wanted[1], wanted[2]);
  const float mistake_ms = run("mistake:", mistake);
  const float fix_ms = run("fix:", fix);
  printf("times (they mean nothing on the simulator): mistake %.3f ms, fix %.3f ms\n", mistake_ms,
         fix_ms);
}
