// Sorts 500 thread numbers into three lists by remainder.
// The three list lengths should add up to 500.
// The bug: the counters are compared and copied with plain accesses while other threads still add
// to them.
// On an H100 it went wrong in 0 of 3 runs, and compute-sanitizer was silent.
//@ run bug
//@ run fixed: -DFIXED
//@   gpu prints: result: 500 (expected 500)
#include <cstdio>

__device__ int length[3];
__device__ int list[3][500];

__global__ void sortIntoLists(int* reported) {
  int id = blockIdx.x * blockDim.x + threadIdx.x, which = id % 3;
  int slot = atomicAdd(&length[which], 1);  //~[bug] also: read_back_atomic
  list[which][slot] = id;
#ifdef FIXED
  atomicMax(&reported[which], slot + 1);
#else
  if (length[which] > reported[which]) reported[which] = length[which];
  //~^[bug] error: race (read_back_atomic)
  //~^[bug] error: race (check_then_store)
#endif
}

int main() {
  int reported[3], *d_reported;
  cudaMalloc(&d_reported, sizeof reported);
  cudaMemset(d_reported, 0, sizeof reported);
  sortIntoLists<<<2, 250>>>(d_reported);
  cudaMemcpy(reported, d_reported, sizeof reported, cudaMemcpyDeviceToHost);
  int total = reported[0] + reported[1] + reported[2];
  printf("result: %d (expected 500)\n", total);
  return total == 500 ? 0 : 1;
}
