// Faulty: the lock has no acquire, so two stores race. No read is involved.
__device__ int held;
__device__ volatile int owner;
__global__ void claim() {
  while (atomicCAS(&held, 0, 1)) {
  }
  owner = blockIdx.x + 1;  // <-- fault
  __threadfence();
  atomicExch(&held, 0);
}
int main() {
  claim<<<2, 1>>>();
  return cudaDeviceSynchronize();
}
