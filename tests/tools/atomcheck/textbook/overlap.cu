// Overlaps copies with kernels: each of several host threads feeds a stream with its part of an
// array.
// Host threads, each with its own default stream.
//@ run: --default-stream per-thread -Xcompiler -fopenmp -lgomp
//@   gpu prints: PASSED
#include <omp.h>

#include <atomic>

#include "common.h"

__global__ void square(float* a, int n) {
  int i = threadIdx.x + blockIdx.x * blockDim.x;
  if (i < n) a[i] *= a[i];
}

std::atomic<int> finished;
void CUDART_CB onDone(cudaStream_t, cudaError_t, void*) { finished++; }

int main() {
  pickFastestDevice();
  const int parts = 4, chunks = 3, chunk = 1500, n = parts * chunks * chunk;
  float *host, *device;
  CHECK(cudaMallocHost(&host, n * sizeof(float)));
  CHECK(cudaMalloc(&device, n * sizeof(float)));
#pragma omp parallel for num_threads(parts)
  for (int part = 0; part < parts; part++) {
    for (int at = part * chunks * chunk; at < (part + 1) * chunks * chunk; at += chunk) {
      for (int i = at; i < at + chunk; i++) host[i] = i % 100;
      CHECK(cudaMemcpyAsync(device + at, host + at, chunk * sizeof(float), cudaMemcpyHostToDevice));
      square<<<(chunk + 255) / 256, 256>>>(device + at, chunk);
      CHECK(cudaMemcpyAsync(host + at, device + at, chunk * sizeof(float), cudaMemcpyDeviceToHost));
    }
    CHECK(cudaStreamAddCallback(cudaStreamPerThread, onDone, NULL, 0));
    CHECK(cudaStreamSynchronize(0));
  }
  int wrong = finished != parts;
  for (int i = 0; i < n; i++) wrong += host[i] != (i % 100) * (i % 100);
  return verdict(wrong);
}
