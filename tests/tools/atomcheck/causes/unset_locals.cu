// A thread's own variables, used before they are set. The argument chooses one.
//@ run sum: -- sum
//@   says: float sum = 0
//@ run bins: -- bins
//@ run slot: -- slot
//@   says: slots of a thread's own array
#include <cstring>

// The loop is unrolled, and the compiler folds the unset sum into its first addition, as a NaN.
__global__ void blur(const float* in, float* out) {
  float sum;
  for (int n = 0; n < 3; ++n) sum += in[threadIdx.x + n];
  //~^[sum] warning: uninitialized (computes_with_nan)
  out[threadIdx.x] = sum / 3;
}

// The private bins are never cleared.
__global__ void count(const int* in, int n, int* bins) {
  int mine[8];
  for (int i = threadIdx.x; i < n; i += blockDim.x) ++mine[in[i] & 7];
  //~^[bins] error: uninitialized (unset_local_memory)
  for (int b = 0; b < 8; ++b) atomicAdd(&bins[b], mine[b]);
  //~^[bins] error: uninitialized (unset_local_memory)
}

// The first loop stops one short, so the last result is whatever the array held.
__global__ void squares(int* out, int n) {
  int own[16];
  for (int i = 0; i < n - 1; ++i) own[i] = i * i;
  for (int i = 0; i < n; ++i) out[i] = own[i];  //~[slot] warning: uninitialized (unset_local_slots)
}

int main(int, char** argv) {
  const auto is = [=](const char* name) { return std::strcmp(argv[1], name) == 0; };
  int *items, *out, copy[10];
  cudaMallocManaged(&items, 264 * sizeof(int));
  cudaMalloc(&out, sizeof copy);
  for (int i = 0; i < 264; ++i) items[i] = i < 256 ? i : 0;
  if (is("sum")) blur<<<1, 32>>>((float*)items, (float*)items + 34);
  if (is("bins")) count<<<1, 32>>>(items, 256, items + 256);
  if (is("slot")) {
    squares<<<1, 1>>>(out, 10);
    cudaMemcpy(copy, out, sizeof copy, cudaMemcpyDeviceToHost);
  }
  cudaDeviceSynchronize();
}
