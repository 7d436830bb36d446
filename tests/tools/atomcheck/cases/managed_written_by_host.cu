// Adds up bytes that the host wrote straight into managed memory.
// The host fills managed memory through its pointer, with every byte value.
//@ run
//@   prints: result: 32640 (expected 32640)
#include <cstdio>

__global__ void add(const unsigned char* bytes, int* total) {
  atomicAdd(total, bytes[threadIdx.x]);
}

int main() {
  unsigned char* bytes;
  int* total;
  cudaMallocManaged(&bytes, 256);
  cudaMallocManaged(&total, sizeof(int));
  for (int i = 0; i < 256; i++) bytes[i] = i;
  *total = 0;
  add<<<1, 256>>>(bytes, total);
  cudaDeviceSynchronize();
  printf("result: %d (expected 32640)\n", *total);
}
