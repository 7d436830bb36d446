// The kernel fixes its block's size, so a correct launch gives none. The argument picks the call.
// The directive is not supported, so the report must name it, and blame no call.
//@ run launch: -arch=sm_90 -- launch
//@   cuda: 13
//@   exit: 3
//@   says: ^(?!.*cudaError).*\.blocksareclusters
//@ run ask: -arch=sm_90 -- ask
//@   cuda: 13
//@   exit: 3
//@   says: ^(?!.*cudaError).*\.blocksareclusters
#include <cstring>

__global__ void __block_size__((32, 2, 1)) fill(int* out) {
  out[threadIdx.y * 32 + threadIdx.x] = 1;
}

int main(int, char** argv) {
  if (std::strcmp(argv[1], "ask") == 0) {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, fill);
  }
  int* out;
  cudaMalloc(&out, 64 * sizeof *out);
  fill<<<1>>>(out);
  return cudaDeviceSynchronize();
}
