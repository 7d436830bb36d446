// While a kernel writes each particle's speed, the host may read the places, and nothing else.
//@ run places: -O3
//@ run speeds: -O3 -- speeds
#include <cstdio>

struct Particle {
  float place, speed;
};

__global__ void push(Particle* all) {
  all[threadIdx.x].speed = 1;  //~[speeds] also: host_before_wait
}

int main(int argc, char**) {
  constexpr int count = 64;
  Particle* all;
  cudaMallocHost(&all, count * sizeof(Particle));
  for (int i = 0; i < count; ++i) all[i] = {1.0f * i, 0};
  float* doubled = new float[count];
  push<<<1, count>>>(all);
  for (int i = 0; i < count; ++i) doubled[i] = 2 * all[i].place;
  if (argc > 1) {
    printf("so far %g\n", all[0].speed);  // atomcheck: ignore
    all[40].speed = 0;                    //~[speeds] error: race (host_before_wait)
  }
  cudaDeviceSynchronize();
  printf("%g\n", doubled[argc]);
  delete[] doubled;
}
