// A late value and its fix, in plain CUDA. Copy this file anywhere:  nvcc minimal.cu && ./a.out
//
// With no GPU, run it on atomlab's simulator:  ./run.sh atomcheck minimal.cu
#include <cstdio>
#include <cstdlib>

constexpr int blocks = 4, threads = 32;

// A table of one slot. Every thread brings the key 7 with the value 42. The first one stores them,
// and the others find the key and read its value.
struct Slot {
  unsigned key, value;      // 0 while it is empty, so 0 cannot be a key
  unsigned long long both;  // the fix uses this instead
  int right;                // how many threads ended up with 42
};

__global__ void mistake(Slot* slot, unsigned key, unsigned value) {
  const unsigned found = atomicCAS(&slot->key, 0, key);
  if (found == key) value = slot->value;  // the key is there, but the value may not be yet
  if (found == 0) slot->value = value;
  if (value == 42) atomicAdd(&slot->right, 1);
}

// The key is the high half of one word, and the value its low half. One CAS stores both.
__global__ void fix(Slot* slot, unsigned key, unsigned value) {
  const unsigned long long mine = static_cast<unsigned long long>(key) << 32 | value;
  const unsigned long long found = atomicCAS(&slot->both, 0, mine);
  if (found >> 32 == key) value = static_cast<unsigned>(found);
  if (value == 42) atomicAdd(&slot->right, 1);
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

int run(void kernel(Slot*, unsigned, unsigned)) {
  Slot *slot = nullptr, result{};
  check(cudaMalloc(&slot, sizeof(Slot)));
  check(cudaMemset(slot, 0, sizeof(Slot)));
  kernel<<<blocks, threads>>>(slot, 7, 42);
  check(cudaGetLastError());
  check(cudaMemcpy(&result, slot, sizeof(Slot), cudaMemcpyDeviceToHost));
  check(cudaFree(slot));
  return result.right;
}

int main() {
  printf("wanted:  %d threads have the value\n", blocks * threads);
  printf("mistake: %d threads have the value\n", run(mistake));
  printf("fix:     %d threads have the value\n", run(fix));
}
