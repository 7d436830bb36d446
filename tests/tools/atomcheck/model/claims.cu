// Threads race to claim one cell. The argument chooses how.
//@ run store: -- store
//@   says: atomicCAS|atomicExch
//@ run cas: -- cas
//@   says: relaxed
#include <cstring>

// Check, then claim. The repair is one atomic step, and no barrier.
__global__ void test_then_store(int* dist, int* q, int* n) {
  if (*dist == -1) {  //~[store] error: race (check_then_claim)
    *dist = 1;        //~[store] also: check_then_claim
    q[atomicAdd(n, 1)] = threadIdx.x;
  }
}

// The plain read only filters, and the CAS decides.
__global__ void test_then_cas(int* dist, int* won) {
  if (*dist == -1 && atomicCAS(dist, -1, 1) == -1) atomicAdd(won, 1);
  //~^[cas] warning: race (plain_filter)
}

int main(int, char** argv) {
  const bool swaps = std::strcmp(argv[1], "cas") == 0;
  int* p;
  cudaMallocManaged(&p, 512);
  p[0] = -1;
  p[1] = 0;
  if (swaps) test_then_cas<<<2, 32>>>(p, p + 1);
  if (!swaps) test_then_store<<<1, 32>>>(p, p + 2, p + 1);
  cudaDeviceSynchronize();
  return swaps && p[1] != 1;
}
