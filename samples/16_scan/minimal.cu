// A shuffled list and its fix, in plain CUDA. Copy this file anywhere:  nvcc minimal.cu && ./a.out
//
// With no GPU, run it on atomlab's simulator:  ./run.sh atomcheck minimal.cu --seed 1
#include <cstdio>
#include <cstdlib>

// Each block is one warp. The list is to hold the multiples of 3, in their order.
constexpr int blocks = 30, threads = 32, kept = (blocks * threads + 2) / 3;
static_assert(threads == 32, "fix counts a tile with one ballot, which covers one full warp");
struct Memory {
  int list[kept], counter, so_far[blocks];  // so_far[t] - 1 is how many the tiles up to t keep
};

__global__ void mistake(Memory* m) {
  const int item = blockIdx.x * threads + threadIdx.x;
  if (item % 3 == 0) m->list[atomicAdd(&m->counter, 1)] = item;  // first come, first served
}

__global__ void fix(Memory* m) {
  __shared__ int tile, first;
  if (threadIdx.x == 0) tile = atomicAdd(&m->counter, 1);  // a ticket says which 32 items are ours
  __syncthreads();
  const int item = tile * threads + threadIdx.x;
  const unsigned keepers = __ballot_sync(0xFFFFFFFF, item % 3 == 0);  // a bit for each lane
  if (threadIdx.x == 0) {
    int seen = tile == 0 ? 1 : 0;  // wait for the tile before this one, but not for ever
    for (int n = 0; seen == 0 && n < 1000000; ++n) seen = atomicAdd(&m->so_far[tile - 1], 0);
    if (seen != 0) atomicExch(&m->so_far[tile], seen + __popc(keepers));  // __popc counts the bits
    if (seen == 0) printf("Tile %d gave up waiting, and stores nothing.\n", tile);
    first = seen - 1;
  }
  __syncthreads();
  const int lower_keepers = __popc(keepers & ((1U << threadIdx.x) - 1));
  if (item % 3 == 0 && first >= 0) m->list[first + lower_keepers] = item;
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

int in_place(void kernel(Memory*)) {
  static Memory result;  // static, since a long list would not fit on the stack
  Memory* memory = nullptr;
  check(cudaMalloc(&memory, sizeof(Memory)));
  check(cudaMemset(memory, 0, sizeof(Memory)));
  kernel<<<blocks, threads>>>(memory);
  check(cudaGetLastError());
  check(cudaMemcpy(&result, memory, sizeof(Memory), cudaMemcpyDeviceToHost));
  check(cudaFree(memory));
  int right = 0;
  for (int place = 0; place < kept; ++place) right += result.list[place] == 3 * place ? 1 : 0;
  return right;
}

int main() {
  printf("wanted:  %d items in their places\n", kept);
  printf("mistake: %d items in their places\n", in_place(mistake));
  printf("fix:     %d items in their places\n", in_place(fix));
}
