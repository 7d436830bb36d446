// A broken lock and its fix, in plain CUDA. Copy this file anywhere:  nvcc minimal.cu && ./a.out
//
// On a GPU the mistake can lose deposits. With no GPU, see it happen on atomlab's simulator:
// ./run.sh atomcheck minimal.cu --memory weak
#include <cstdio>
#include <cstdlib>

constexpr int blocks = 8, threads = 1, each = 100, amount = 5;  // each thread deposits 5, 100 times

// The lock is 0 when free and 1 when held. This gives up in the end, so that no GPU can hang.
__device__ bool take(int* lock) {
  bool held = false;
  for (int tries = 0; !held && tries < 1000000; ++tries) held = atomicCAS(lock, 0, 1) == 0;
  if (!held) printf("Block %u gave up waiting for the lock.\n", blockIdx.x);
  return held;
}

// The lock does let in one thread at a time. But nothing says that this thread sees what the last
// holder wrote, so it may add to old copies of the two totals.
__global__ void mistake(int* lock, int* totals) {
  for (int i = 0; i < each; ++i) {
    if (!take(lock)) return;  // gives up its remaining deposits
    totals[0] += 1;           // the number of deposits
    totals[1] += amount;      // their sum, which must change together with it
    atomicExch(lock, 0);
  }
}

// Two fences hand the totals to the next holder. The modern form is cuda::binary_semaphore.
__global__ void fix(int* lock, int* totals) {
  for (int i = 0; i < each; ++i) {
    if (!take(lock)) return;
    __threadfence();  // the totals are read after the lock was taken
    totals[0] += 1;
    totals[1] += amount;
    __threadfence();  // the totals are written before the lock is freed
    atomicExch(lock, 0);
  }
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

int main() {
  const int deposits = blocks * threads * each;
  int *lock = nullptr, *totals = nullptr, result[2] = {};
  check(cudaMalloc(&lock, sizeof(int)));
  check(cudaMalloc(&totals, sizeof(result)));
  check(cudaMemset(lock, 0, sizeof(int)));  // each kernel leaves it free again
  printf("wanted:  deposits %d, sum %d\n", deposits, deposits * amount);

  check(cudaMemset(totals, 0, sizeof(result)));
  mistake<<<blocks, threads>>>(lock, totals);
  check(cudaGetLastError());
  check(cudaMemcpy(result, totals, sizeof(result), cudaMemcpyDeviceToHost));
  printf("mistake: deposits %d, sum %d\n", result[0], result[1]);

  check(cudaMemset(totals, 0, sizeof(result)));
  fix<<<blocks, threads>>>(lock, totals);
  check(cudaGetLastError());
  check(cudaMemcpy(result, totals, sizeof(result), cudaMemcpyDeviceToHost));
  printf("fix:     deposits %d, sum %d\n", result[0], result[1]);

  check(cudaFree(lock));
  check(cudaFree(totals));
}
