__device__ volatile int data, flag;
__device__ int out;
__global__ void k() {
  if (blockIdx.x == 0) {
    data = 42;
    flag = 1;
  } else {
    while (!flag);
    __threadfence();
    out = data;
  }
}
int main() {
  k<<<2, 1>>>();
  cudaDeviceSynchronize();
}
