// Picks any one thread. The stores race, and the author accepts that.
// The bug: any thread's number will do, and the repair is a comment that says so.
//@ run bug
//@ run fixed: -DFIXED
//@   prints: result: a writer won
#include <cstdio>

__managed__ int winner = -1;

__global__ void pick() {
#ifdef FIXED
  winner = threadIdx.x;  // atomcheck: ignore
#else
  winner = threadIdx.x;  //~[bug] error: race (missing_barrier)
#endif
}

int main() {
  pick<<<1, 64>>>();
  cudaDeviceSynchronize();
  printf("result: %s won\n", winner >= 0 ? "a writer" : "nobody");
}
