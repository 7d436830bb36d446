// One stream builds a table of postage rates; a second stream prices parcels from it.
// A stream waits for an event that is not yet recorded.
//@ run bug
//@ run fixed: -DFIXED
//@   gpu prints: result: 263680 (expected 263680)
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

const int ZONES = 64, PARCELS = 1024;

__global__ void buildRates(int* rate) {
  rate[threadIdx.x] = 100 + 5 * threadIdx.x;  //~[bug] error: race (unrecorded_event)
}

__global__ void priceParcels(const int* rate, int* revenue) {
  int parcel = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(revenue, rate[parcel % ZONES]);  //~[bug] also: unrecorded_event
}

int main() {
  int *rate, *revenue, got = 0, expected = 0;
  for (int p = 0; p < PARCELS; p++) expected += 100 + 5 * (p % ZONES);
  CHECK(cudaMalloc(&rate, ZONES * sizeof(int)));
  CHECK(cudaMalloc(&revenue, sizeof(int)));
  CHECK(cudaMemset(rate, 0, ZONES * sizeof(int)));
  CHECK(cudaMemset(revenue, 0, sizeof(int)));
  CHECK(cudaDeviceSynchronize());

  cudaStream_t setup, work;
  cudaEvent_t ratesReady;
  CHECK(cudaStreamCreate(&setup));
  CHECK(cudaStreamCreate(&work));
  CHECK(cudaEventCreateWithFlags(&ratesReady, cudaEventDisableTiming));

  buildRates<<<1, ZONES, 0, setup>>>(rate);
#ifdef FIXED
  CHECK(cudaEventRecord(ratesReady, setup));
#endif
  CHECK(cudaStreamWaitEvent(work, ratesReady, 0));
  priceParcels<<<PARCELS / 256, 256, 0, work>>>(rate, revenue);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaMemcpy(&got, revenue, sizeof(int), cudaMemcpyDeviceToHost));

  CHECK(cudaEventDestroy(ratesReady));
  CHECK(cudaStreamDestroy(setup));
  CHECK(cudaStreamDestroy(work));
  CHECK(cudaFree(rate));
  CHECK(cudaFree(revenue));
  printf("result: %d (expected %d)\n", got, expected);
  return got == expected ? 0 : 1;
}
