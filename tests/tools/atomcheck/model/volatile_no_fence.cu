// The writer has no fence between the data and the flag.
//@ run
//@   says: fence|release
__device__ volatile int data, flag;
__device__ int out;
__global__ void k() {
  if (blockIdx.x == 0) {
    data = 42;  //~ error: race (unordered_flag)
    flag = 1;   //~ warning: race (volatile_for_atomic)
  } else {
    while (!flag);  //~ also: volatile_for_atomic
    __threadfence();
    out = data;  //~ also: unordered_flag
  }
}
int main() {
  k<<<2, 1>>>();
  cudaDeviceSynchronize();
}
