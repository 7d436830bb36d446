#include <assert.h>

#include "body.h"

__constant__ float softening;
__device__ unsigned interactions;

__device__ float pull(float from, float to) {
  assert(softening > 0);
  atomicAdd(&interactions, 1);
  return (to - from) * rsqrtf(squared(to - from) + softening);
}
