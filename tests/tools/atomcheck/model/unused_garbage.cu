// Four warps leave their totals in a table of 32, and warp 0 scans all of it. Only the first four
// sums are used.
// Unset values are loaded and stored, and reach no result.
//@ run
//@   gpu prints: result: 10
#include <cstdio>
__global__ void offsets(int* out) {
  __shared__ int totals[32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  if (lane == 0) totals[warp] = warp + 1;
  __syncthreads();
  if (warp == 0) {
    int sum = totals[lane];
    for (int step = 1; step < 32; step *= 2) {
      const int below = __shfl_up_sync(~0u, sum, step);
      if (lane >= step) sum += below;
    }
    totals[lane] = sum;
  }
  __syncthreads();
  if (lane == 0) out[warp] = totals[warp];
}
int main() {
  int* out;
  cudaMallocManaged(&out, 16);
  offsets<<<1, 128>>>(out);
  cudaDeviceSynchronize();
  printf("result: %d\n", out[3]);
}
