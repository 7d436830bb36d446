// A wrong histogram and a fast, right one. Copy this file anywhere:  nvcc minimal.cu && ./a.out
#include <cstdio>
#include <cstdlib>

// Each pixel has a shade from 0 to 3, and bins[s] must count the pixels of shade s.
const int pixel_count = 10000, bin_count = 4;

// ++ is a load, an add and a store, so threads that meet at one bin overwrite one another's counts.
// Each thread starts at its own number, and steps by the number of threads in the launch.
__global__ void mistake(const int* pixels, int* bins) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < pixel_count; i += gridDim.x * blockDim.x)
    ++bins[pixels[i]];
}

// atomicAdd(&bins[pixels[i]], 1) would be right, but every thread would queue for the same bins.
// So each block counts into bins of its own, and adds them to the real ones once.
__global__ void fix(const int* pixels, int* bins) {
  __shared__ int ours[bin_count];  // shared memory does not start as zero
  for (int b = threadIdx.x; b < bin_count; b += blockDim.x) ours[b] = 0;
  __syncthreads();  // or a late zero could wipe out an early count
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < pixel_count; i += gridDim.x * blockDim.x)
    atomicAdd(&ours[pixels[i]], 1);  // still atomic: the block's threads share these bins
  __syncthreads();                   // or a bin could be sent before it is complete
  for (int b = threadIdx.x; b < bin_count; b += blockDim.x) atomicAdd(&bins[b], ours[b]);
}

// Every CUDA call returns an error code. This stops the program at the first one that failed.
void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

int main() {
  const int blocks = 4, threads = 256;
  static int image[pixel_count];  // static, since a large image would not fit on the stack
  int wanted[bin_count] = {}, result[bin_count];
  for (int i = 0; i < pixel_count; ++i) {
    image[i] = i % 10 / 3;  // 0 0 0 1 1 1 2 2 2 3, over and over
    ++wanted[image[i]];     // on the CPU there is one thread, so ++ is safe
  }
  printf("wanted:  bins %d %d %d %d\n", wanted[0], wanted[1], wanted[2], wanted[3]);

  int *pixels = nullptr, *bins = nullptr;
  check(cudaMalloc(&pixels, sizeof(image)));
  check(cudaMalloc(&bins, sizeof(result)));
  check(cudaMemcpy(pixels, image, sizeof(image), cudaMemcpyHostToDevice));

  check(cudaMemset(bins, 0, sizeof(result)));
  mistake<<<blocks, threads>>>(pixels, bins);
  check(cudaGetLastError());
  check(cudaMemcpy(result, bins, sizeof(result), cudaMemcpyDeviceToHost));
  printf("mistake: bins %d %d %d %d\n", result[0], result[1], result[2], result[3]);

  check(cudaMemset(bins, 0, sizeof(result)));
  fix<<<blocks, threads>>>(pixels, bins);
  check(cudaGetLastError());
  check(cudaMemcpy(result, bins, sizeof(result), cudaMemcpyDeviceToHost));
  printf("fix:     bins %d %d %d %d\n", result[0], result[1], result[2], result[3]);

  check(cudaFree(pixels));
  check(cudaFree(bins));
}
