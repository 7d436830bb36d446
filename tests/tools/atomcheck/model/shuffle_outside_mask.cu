// Finds the best lap time of each of four races. One warp takes a race, which has only 20 runners.
// Lanes use values from lanes outside the mask.
//@ run bug
//@ run fixed: -DFIXED
//@   gpu prints: result: 2404 (expected 2404)
#include <climits>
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

const int RACES = 4, RUNNERS = 20;

__global__ void bestLap(const int* lap, int runners, int* best) {
  int lane = threadIdx.x;
#ifdef FIXED
  int t = lane < runners ? lap[blockIdx.x * runners + lane] : INT_MAX;
  for (int d = 16; d > 0; d /= 2) t = min(t, __shfl_down_sync(0xffffffff, t, d));
  if (lane == 0) best[blockIdx.x] = t;
#else
  unsigned mask = __ballot_sync(0xffffffff, lane < runners);
  if (lane < runners) {
    int t = lap[blockIdx.x * runners + lane];
    for (int d = 16; d > 0; d /= 2) t = min(t, __shfl_down_sync(mask, t, d));
    //~^[bug] error: uninitialized (shuffle_from_absent_lane)
    if (lane == 0) best[blockIdx.x] = t;
  }
#endif
}

int main() {
  int laps[RACES * RUNNERS], winners[RACES], *lap, *best, expected = 0, got = 0;
  for (int r = 0; r < RACES; r++) {
    int low = INT_MAX;
    for (int i = 0; i < RUNNERS; i++) {
      int t = laps[r * RUNNERS + i] = 600 + (i * 37 + r * 11 + 5) % 90;
      if (t < low) low = t;
    }
    expected += low;
  }
  CHECK(cudaMalloc(&lap, sizeof(laps)));
  CHECK(cudaMalloc(&best, sizeof(winners)));
  CHECK(cudaMemcpy(lap, laps, sizeof(laps), cudaMemcpyHostToDevice));
  bestLap<<<RACES, 32>>>(lap, RUNNERS, best);
  CHECK(cudaMemcpy(winners, best, sizeof(winners), cudaMemcpyDeviceToHost));
  for (int r = 0; r < RACES; r++) got += winners[r];
  CHECK(cudaFree(lap));
  CHECK(cudaFree(best));
  printf("result: %d (expected %d)\n", got, expected);
  return got == expected ? 0 : 1;
}
