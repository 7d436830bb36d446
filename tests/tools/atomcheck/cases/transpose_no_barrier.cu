// Transposes a 32 x 32 matrix through shared tiles.
// The bug: a tile is read back with no barrier after it is filled.
//@ run bug
//@ run fixed: -DFIXED
//@   prints: result: 0 of 1024 misplaced
#include <cstdio>

const int N = 32, TILE = 16;
__managed__ float in[N][N], out[N][N];

__global__ void transpose() {
  __shared__ float tile[TILE][TILE + 1];
  int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  tile[y][x] = in[top + y][left + x];  //~[bug] also: missing_barrier
#ifdef FIXED
  __syncthreads();
#endif
  out[left + y][top + x] = tile[x][y];  //~[bug] error: race (missing_barrier)
  //~^[bug] error: uninitialized (unset_shared_memory)
}

int main() {
  for (int i = 0; i < N * N; i++) in[i / N][i % N] = i;
  transpose<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>();
  cudaDeviceSynchronize();
  int wrong = 0;
  for (int i = 0; i < N * N; i++) wrong += out[i % N][i / N] != i;
  printf("result: %d of %d misplaced\n", wrong, N * N);
}
