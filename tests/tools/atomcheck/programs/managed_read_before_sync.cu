// Works out Collatz chain lengths in managed memory; the host then picks the longest.
// The host reads a result without waiting for the kernel.
//@ run bug
//@   says: ynchronize
//@ run fixed: -DFIXED
//@   gpu prints: result: 178 (expected 178)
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

const int N = 1000;

__global__ void chainLengths(int* steps, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int count = 0;
  for (unsigned v = i + 1; v != 1; count++) v = v % 2 ? 3 * v + 1 : v / 2;
  steps[i] = count;  //~[bug] error: race (host_before_wait)
}

int main() {
  cudaDeviceProp prop;
  CHECK(cudaGetDeviceProperties(&prop, 0));
  printf("running on %s, managed memory: %d\n", prop.name, prop.managedMemory);

  int* steps;
  CHECK(cudaMallocManaged(&steps, N * sizeof(int)));
  for (int i = 0; i < N; i++) steps[i] = 0;

  chainLengths<<<(N + 127) / 128, 128>>>(steps, N);
  CHECK(cudaGetLastError());
#ifdef FIXED
  CHECK(cudaDeviceSynchronize());
#endif

  int longest = 0;
  for (int i = 0; i < N; i++)
    if (steps[i] > longest) longest = steps[i];  //~[bug] also: host_before_wait

  CHECK(cudaFree(steps));
  printf("result: %d (expected %d)\n", longest, 178);
  return longest == 178 ? 0 : 1;
}
