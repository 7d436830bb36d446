// Adds up 2D moves, eight from each of 32 blocks, into one position.
// A spin lock keeps the two coordinates changing together.
// The bug: a CAS spin lock has no fence after locking or before unlocking, so the data it guards is
// not ordered between holders.
// On an H100 it went wrong in 3 of 3 runs, and compute-sanitizer was silent.
//@ run bug
//@   says: lesson: locks
//@ run fixed: -DFIXED
//@   gpu prints: result: (3968, 896), expected (3968, 896)
#include <cstdio>

#define BLOCKS 32
#define MOVES 8

struct Position {
  int x, y;
};

__global__ void walk(Position* pos, int* lock) {
  if (threadIdx.x != 0) return;
  for (int m = 0; m < MOVES; m++) {
    while (atomicCAS(lock, 0, 1) != 0) {
    }
#ifdef FIXED
    __threadfence();
#endif
    pos->x += blockIdx.x;  //~[bug] error: race (unordered_lock)
    pos->y += m;           //~[bug] error: race (unordered_lock)
#ifdef FIXED
    __threadfence();
#endif
    atomicExch(lock, 0);
  }
}

int main() {
  Position expected = {0, 0}, got = {0, 0};
  for (int b = 0; b < BLOCKS; b++)
    for (int m = 0; m < MOVES; m++) {
      expected.x += b;
      expected.y += m;
    }

  Position* d_pos;
  int* d_lock;
  cudaMalloc((void**)&d_pos, sizeof(Position));
  cudaMalloc((void**)&d_lock, sizeof(int));
  cudaMemset(d_pos, 0, sizeof(Position));
  cudaMemset(d_lock, 0, sizeof(int));

  walk<<<BLOCKS, 32>>>(d_pos, d_lock);
  cudaMemcpy(&got, d_pos, sizeof(Position), cudaMemcpyDeviceToHost);
  cudaFree(d_pos);
  cudaFree(d_lock);

  printf("result: (%d, %d), expected (%d, %d)\n", got.x, got.y, expected.x, expected.y);
  return got.x == expected.x && got.y == expected.y ? 0 : 1;
}
