// The helpers that a book's examples share.
#pragma once

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                                          \
  do {                                                                       \
    const cudaError_t status = (call);                                       \
    if (status != cudaSuccess) {                                             \
      printf("%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(status)); \
      exit(1);                                                               \
    }                                                                        \
  } while (0)

// Picks the device with the most multiprocessors times megahertz.
inline int pickFastestDevice() {
  int count = 0, best = 0;
  long long bestScore = -1;
  CHECK(cudaGetDeviceCount(&count));
  for (int device = 0; device < count; device++) {
    int mode, units, kilohertz;
    CHECK(cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, device));
    CHECK(cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, device));
    CHECK(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, device));
    const long long score = 1LL * units * kilohertz;
    if (mode != cudaComputeModeProhibited && score > bestScore) best = device, bestScore = score;
  }
  CHECK(cudaSetDevice(best));
  return best;
}

inline int verdict(int wrong) {
  printf(wrong ? "FAILED\n" : "PASSED\n");
  return wrong != 0;
}
