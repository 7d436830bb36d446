// The host tells a working kernel to stop, with a copy on another stream. With an argument, it
// overwrites the kernel's data in the same way.
// A copy may raise a flag for a kernel that does not wait for it.
//@ run right
// It may not replace the data.
//@ run data: -- data
//@   says: cudaMemsetAsync
#include <cstdio>

__global__ void work(const volatile int* stop, int* also_stop, const volatile int* data, int* sum) {
  for (int round = 0; round < 20 && !*stop && !atomicAdd(also_stop, 0); ++round)
    atomicAdd(sum, data[threadIdx.x]);  //~[data] error: race (streams_unordered)
}

int main(int argc, char**) {
  int *cells, one = 1;
  cudaStream_t working, signals;
  cudaMalloc(&cells, 35 * sizeof(int));
  cudaMemset(cells, 0, 35 * sizeof(int));
  cudaStreamCreate(&working);
  cudaStreamCreate(&signals);
  work<<<1, 32, 0, working>>>(cells, cells + 1, cells + 3, cells + 2);
  cudaMemcpyAsync(cells, &one, sizeof one, cudaMemcpyHostToDevice, signals);
  cudaMemsetAsync(cells + 1, 1, sizeof(int), signals);
  if (argc > 1) cudaMemsetAsync(cells + 3, 0, 32 * sizeof(int), signals);
  //~^[data] also: streams_unordered
  return cudaDeviceSynchronize();
}
