// Work that is found twice, and the fix. Copy this file anywhere:  nvcc minimal.cu && ./a.out
//
// With no GPU, run it on atomlab's simulator:  ./run.sh atomcheck minimal.cu
#include <cstdio>
#include <cstdlib>

// One step of a search. Each of 64 threads stands on a vertex, and finds one neighbour. Four
// threads find each neighbour, which should go on the list of new work just once.
constexpr int blocks = 1, threads = 64, neighbours = (blocks * threads + 3) / 4;
struct Search {
  int seen[neighbours], list[blocks * threads], size;
};

__global__ void mistake(Search* search) {
  const int neighbour = (blockIdx.x * blockDim.x + threadIdx.x) / 4;
  if (search->seen[neighbour] == 0) {  // all four can get past this line before any runs the next
    search->seen[neighbour] = 1;
    search->list[atomicAdd(&search->size, 1)] = neighbour;
  }
}

__global__ void fix(Search* search) {
  const int neighbour = (blockIdx.x * blockDim.x + threadIdx.x) / 4;
  if (atomicCAS(&search->seen[neighbour], 0, 1) == 0) {  // only one of the four gets the 0
    search->list[atomicAdd(&search->size, 1)] = neighbour;
  }
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

int list_size(void kernel(Search*)) {
  static Search result;  // static, since a large search would not fit on the stack
  Search* search = nullptr;
  check(cudaMalloc(&search, sizeof(Search)));
  check(cudaMemset(search, 0, sizeof(Search)));
  kernel<<<blocks, threads>>>(search);
  check(cudaGetLastError());
  check(cudaMemcpy(&result, search, sizeof(Search), cudaMemcpyDeviceToHost));
  check(cudaFree(search));
  return result.size;
}

int main() {
  printf("wanted:  %d vertices on the list\n", neighbours);
  printf("mistake: %d vertices on the list\n", list_size(mistake));
  printf("fix:     %d vertices on the list\n", list_size(fix));
}
