// Handing data to another block, in plain CUDA. Copy this file anywhere: nvcc minimal.cu && ./a.out
//
// A GPU may well get away with so small a case, and print the right number for the mistake. To see
// it go wrong, run it on atomlab's simulator:  ./run.sh atomcheck minimal.cu --memory weak
#include <cstdio>
#include <cstdlib>

constexpr int max_tries = 1000000;  // then the reader gives up, so that no GPU can hang

// Block 0 writes the payload, and raises a flag. Block 1 waits for the flag, and reads the payload.
// The atomics protect the flag and nothing else, so block 1 may still get the old payload, 0.
__global__ void mistake(int* payload, int* flag, int* received) {
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    *payload = 42;
    atomicExch(flag, 1);
  } else if (blockIdx.x == 1 && threadIdx.x == 0) {
    bool up = false;
    for (int tries = 0; !up && tries < max_tries; ++tries) up = atomicAdd(flag, 0) == 1;
    *received = up ? *payload : -1;  // -1 means that it gave up
  }
}

// A fence keeps a thread's accesses in order, and each side needs one. The modern form is a release
// store and an acquire load of the flag, with cuda::atomic_ref.
__global__ void fix(int* payload, int* flag, int* received) {
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    *payload = 42;
    __threadfence();  // the payload is written before the flag goes up
    atomicExch(flag, 1);
  } else if (blockIdx.x == 1 && threadIdx.x == 0) {
    bool up = false;
    for (int tries = 0; !up && tries < max_tries; ++tries) up = atomicAdd(flag, 0) == 1;
    __threadfence();  // the payload is read after the flag was seen
    *received = up ? *payload : -1;
  }
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

int main() {
  int *payload = nullptr, *flag = nullptr, *received = nullptr, result = 0;
  check(cudaMalloc(&payload, sizeof(int)));
  check(cudaMalloc(&flag, sizeof(int)));
  check(cudaMalloc(&received, sizeof(int)));
  printf("wanted:  payload 42\n");

  check(cudaMemset(payload, 0, sizeof(int)));
  check(cudaMemset(flag, 0, sizeof(int)));
  mistake<<<2, 1>>>(payload, flag, received);
  check(cudaGetLastError());
  check(cudaMemcpy(&result, received, sizeof(int), cudaMemcpyDeviceToHost));
  printf("mistake: payload %d%s\n", result, result == 42 ? " (right, but only by luck)" : "");

  check(cudaMemset(payload, 0, sizeof(int)));
  check(cudaMemset(flag, 0, sizeof(int)));
  fix<<<2, 1>>>(payload, flag, received);
  check(cudaGetLastError());
  check(cudaMemcpy(&result, received, sizeof(int), cudaMemcpyDeviceToHost));
  printf("fix:     payload %d%s\n", result, result == -1 ? " (the reader gave up)" : "");

  check(cudaFree(payload));
  check(cudaFree(flag));
  check(cudaFree(received));
}
