#pragma once

struct Body {
  float x, v;
};

#ifdef __cplusplus
extern "C" {
#endif
void placeBodies(struct Body* bodies, int n);
void simulate(struct Body* bodies, int n, int steps);
#ifdef __cplusplus
}
#endif

#ifdef __CUDACC__
extern __constant__ float softening;
extern __device__ unsigned interactions;
__device__ float pull(float from, float to);

template <class T>
__device__ __noinline__ T squared(T x) {
  return x * x;
}
#endif
