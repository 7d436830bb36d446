// Rotates 128 numbers left by one block's width, three times in one launch.
// All blocks meet at a hand-made barrier after each rotation.
#include <cstdio>

const int BLOCKS = 4, THREADS = 32, N = BLOCKS * THREADS, STEPS = 3;
__device__ int ring[2][N];
__device__ int arrivals = 0;

__device__ bool gridBarrier() {
  int spins = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicAdd(&arrivals, 1);
    while (atomicAdd(&arrivals, 0) != BLOCKS && spins < 2000000) spins++;  // <-- fault
    if (spins == 2000000) printf("block %u gave up waiting\n", blockIdx.x);
    __threadfence();
  }
  return __syncthreads_and(spins < 2000000);
}

__global__ void rotateRing(int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int step = 0; step < steps; step++) {
    ring[(step + 1) % 2][i] = ring[step % 2][(i + THREADS) % N];
    if (!gridBarrier()) return;
  }
}

int main() {
  int host[2][N] = {};
  for (int i = 0; i < N; i++) host[0][i] = i;
  cudaMemcpyToSymbol(ring, host, sizeof(host));

  rotateRing<<<BLOCKS, THREADS>>>(STEPS);
  cudaDeviceSynchronize();
  cudaMemcpyFromSymbol(host, ring, sizeof(host));

  int wrong = 0;
  for (int i = 0; i < N; i++)
    if (host[STEPS % 2][i] != (i + STEPS * THREADS) % N) wrong++;
  printf("result: %d of %d numbers misplaced\n", wrong, N);
  return wrong == 0 ? 0 : 1;
}
