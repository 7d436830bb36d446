// Uploads a week of rainfall readings, a day at a time, through one pinned buffer, and sums them.
// The host refills a pinned buffer that a copy may still be reading.
//@ run bug
//@ run fixed: -DFIXED
//@   gpu prints: result: 225792 (expected 225792)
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

const int DAYS = 7, GAUGES = 1024;

__global__ void addDay(const int* reading, int* total) {
  atomicAdd(total, reading[blockIdx.x * blockDim.x + threadIdx.x]);
}

int main() {
  int *staging, *reading, *total, got = 0, expected = 0;
  cudaStream_t stream;
  cudaEvent_t uploaded;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaEventCreateWithFlags(&uploaded, cudaEventDisableTiming));
  CHECK(cudaMallocHost(&staging, GAUGES * sizeof(int)));
  CHECK(cudaMalloc(&reading, GAUGES * sizeof(int)));
  CHECK(cudaMalloc(&total, sizeof(int)));
  CHECK(cudaMemsetAsync(total, 0, sizeof(int), stream));

  for (int day = 0; day < DAYS; day++) {
#ifdef FIXED
    if (day > 0) CHECK(cudaEventSynchronize(uploaded));
#endif
    for (int g = 0; g < GAUGES; g++) {
      staging[g] = day * 10 + g % 4;  //~[bug] error: race (host_before_wait)
      expected += day * 10 + g % 4;
    }
    CHECK(cudaMemcpyAsync(reading, staging, GAUGES * sizeof(int), cudaMemcpyHostToDevice,
                          //~^[bug] also: host_before_wait
                          stream));
#ifdef FIXED
    CHECK(cudaEventRecord(uploaded, stream));
#endif
    addDay<<<GAUGES / 256, 256, 0, stream>>>(reading, total);
  }
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaMemcpy(&got, total, sizeof(int), cudaMemcpyDeviceToHost));

  CHECK(cudaFreeHost(staging));
  CHECK(cudaFree(reading));
  CHECK(cudaFree(total));
  printf("result: %d (expected %d)\n", got, expected);
  return got == expected ? 0 : 1;
}
