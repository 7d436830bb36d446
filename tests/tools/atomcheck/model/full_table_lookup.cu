// Puts 64 badge numbers in a 64-slot hash set, then checks 128 visitors against it.
// A probe goes round a full table for ever. Its state repeats.
//@ run bug
//@ run fixed: -DFIXED
//@   gpu prints: result: 64 (expected 64)
#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                       \
  do {                                                                    \
    cudaError_t e_ = (call);                                              \
    if (e_ != cudaSuccess) {                                              \
      fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(e_)); \
      exit(2);                                                            \
    }                                                                     \
  } while (0)

const int SLOTS = 64, BADGES = 64, VISITORS = 128;

__device__ int home(int badge) { return (badge * 2654435761u >> 16) % SLOTS; }

__global__ void enrol(int* table) {
  int badge = 1000 + 2 * threadIdx.x, slot = home(badge);
  while (atomicCAS(&table[slot], 0, badge) != 0) slot = (slot + 1) % SLOTS;
}

__global__ void admit(const int* table, int* admitted) {
  int badge = 1000 + threadIdx.x, slot = home(badge);
#ifdef FIXED
  for (int tries = 0; tries < SLOTS && table[slot] != 0; tries++) {
#else
  while (table[slot] != 0) {  //~[bug] error: hang (goes_round)
#endif
    if (table[slot] == badge) {
      atomicAdd(admitted, 1);
      return;
    }
    slot = (slot + 1) % SLOTS;
  }
}

int main() {
  int *table, *admitted, got = 0;
  CHECK(cudaMalloc(&table, SLOTS * sizeof(int)));
  CHECK(cudaMalloc(&admitted, sizeof(int)));
  CHECK(cudaMemset(table, 0, SLOTS * sizeof(int)));
  CHECK(cudaMemset(admitted, 0, sizeof(int)));
  enrol<<<1, BADGES>>>(table);
  admit<<<1, VISITORS>>>(table, admitted);
  CHECK(cudaMemcpy(&got, admitted, sizeof(int), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(table));
  CHECK(cudaFree(admitted));
  printf("result: %d (expected %d)\n", got, BADGES);
  return got == BADGES ? 0 : 1;
}
