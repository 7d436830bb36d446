// Prints what the device is, and times copies from pageable, pinned and registered memory.
// Properties, events, and three kinds of host memory.
//@ run: -O2 -o bandwidth
//@   gpu prints: PASSED
#include <string.h>

#include "common.h"

__global__ void invert(unsigned char* bytes, size_t n) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    bytes[i] = ~bytes[i];
}

int roundTrip(const char* kind, unsigned char* host, unsigned char* device, size_t n) {
  cudaEvent_t start, stop;
  float ms;
  int blocks, threads, wrong = 0;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreateWithFlags(&stop, cudaEventBlockingSync));
  CHECK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, invert));
  memset(host, 0x0F, n);
  CHECK(cudaEventRecord(start));
  CHECK(cudaMemcpyAsync(device, host, n, cudaMemcpyHostToDevice));
  invert<<<4, threads>>>(device, n);
  CHECK(cudaMemcpyAsync(host, device, n, cudaMemcpyDeviceToHost));
  CHECK(cudaEventRecord(stop));
  unsigned long spins = 0;
  while (cudaEventQuery(stop) == cudaErrorNotReady) spins++;
  CHECK(cudaEventElapsedTime(&ms, start, stop));
  printf("%s: %.3f ms, %lu spins\n", kind, ms, spins);
  for (size_t i = 0; i < n; i++) wrong += host[i] != 0xF0;
  return wrong;
}

int main() {
  const int id = pickFastestDevice();
  cudaDeviceProp p;
  char bus[32];
  int driver, runtime, memoryClock;
  size_t freeBytes, totalBytes, stack;
  CHECK(cudaGetDeviceProperties(&p, id));
  CHECK(cudaDriverGetVersion(&driver));
  CHECK(cudaRuntimeGetVersion(&runtime));
  CHECK(cudaDeviceGetPCIBusId(bus, sizeof bus, id));
  CHECK(cudaDeviceGetAttribute(&memoryClock, cudaDevAttrMemoryClockRate, id));
  CHECK(cudaMemGetInfo(&freeBytes, &totalBytes));
  CHECK(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
  printf("%s at %s: %.0f GB/s, 2-D textures to %d\n", p.name, bus,
         2e-6 * memoryClock * p.memoryBusWidth / 8, p.maxTexture2D[0]);

  const size_t n = 1 << 16;
  unsigned char *device, *pinned, *pageable = (unsigned char*)aligned_alloc(4096, n);
  CHECK(cudaMalloc(&device, n));
  CHECK(cudaHostAlloc(&pinned, n, cudaHostAllocPortable));
  int wrong = roundTrip("pageable", pageable, device, n) + roundTrip("pinned", pinned, device, n);
  CHECK(cudaHostRegister(pageable, n, cudaHostRegisterMapped));
  wrong += roundTrip("registered", pageable, device, n);
  CHECK(cudaHostUnregister(pageable));
  free(pageable);
  CHECK(cudaFreeHost(pinned));
  CHECK(cudaDeviceReset());
  return verdict(wrong);
}
