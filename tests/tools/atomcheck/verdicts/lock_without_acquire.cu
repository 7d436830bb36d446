// Faulty: the lock has no acquire, so two stores race. No read is involved.
// Two volatile stores under a lock that does not acquire.
//@ run
__device__ int held;
__device__ volatile int owner;
__global__ void claim() {
  while (atomicCAS(&held, 0, 1)) {
  }
  owner = blockIdx.x + 1;  //~ error: race (unordered_lock)
  __threadfence();
  atomicExch(&held, 0);
}
int main() {
  claim<<<2, 1>>>();
  return cudaDeviceSynchronize();
}
