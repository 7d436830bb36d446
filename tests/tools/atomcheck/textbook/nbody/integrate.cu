#include <assert.h>

#include "body.h"
#include "common.h"

static __global__ void kick(Body* bodies, int n) {
  assert(squared(1.0f * n) > 0);
  for (int j = 0; j < n; j++)
    bodies[threadIdx.x].v += STEP * pull(bodies[threadIdx.x].x, bodies[j].x);
}
static __global__ void drift(Body* bodies) {
  bodies[threadIdx.x].x += STEP * bodies[threadIdx.x].v;
}

void simulate(Body* bodies, int n, int steps) {
  const float epsilon = 0.01f;
  unsigned count;
  Body* device;
  CHECK(cudaMemcpyToSymbol(softening, &epsilon, sizeof epsilon));
  CHECK(cudaMalloc(&device, n * sizeof(Body)));
  CHECK(cudaMemcpy(device, bodies, n * sizeof(Body), cudaMemcpyDefault));
  for (int i = 0; i < steps; i++) {
    kick<<<1, n>>>(device, n);
    drift<<<1, n>>>(device);
  }
  CHECK(cudaMemcpy(bodies, device, n * sizeof(Body), cudaMemcpyDefault));
  CHECK(cudaMemcpyFromSymbol(&count, interactions, sizeof count));
  printf("%u interactions\n", count);
}
