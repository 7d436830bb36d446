// Adds up bytes that the host wrote straight into managed memory.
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
