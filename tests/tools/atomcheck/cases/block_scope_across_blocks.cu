// Counts the spaces in a text of 4096 characters. Each warp takes a vote,
// and its first thread adds the warp's count to one global counter.
// The bug: a block-scoped atomic_ref updates a global counter that other blocks update too.
// On an H100 it went wrong in 0 of 3 runs, and compute-sanitizer was silent.
//@ run bug
//@ run fixed: -DFIXED
//@   gpu prints: result: 758 spaces (expected 758)
#include <cooperative_groups.h>
#include <cstdio>
#include <cuda/atomic>
#include <string>

namespace cg = cooperative_groups;

__global__ void count_spaces(const char* text, int* spaces) {
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  int i = blockIdx.x * blockDim.x + block.thread_rank();
  int found = __popc(warp.ballot(text[i] == ' '));
  if (warp.thread_rank() == 0) {
#ifdef FIXED
    cuda::atomic_ref<int, cuda::thread_scope_device> counter(*spaces);
#else
    cuda::atomic_ref<int, cuda::thread_scope_block> counter(*spaces);
#endif
    counter.fetch_add(found, cuda::memory_order_relaxed);
    //~^[bug] error: race (block_scope_across_blocks)
  }
}

int main() {
  const size_t n = 4096;
  std::string text;
  while (text.size() < n) text += "many hands make light work ";
  text.resize(n);
  int expected = 0, got = 0;
  for (char c : text) expected += c == ' ';

  char* d_text;
  int* d_spaces;
  cudaMalloc(&d_text, n);
  cudaMalloc(&d_spaces, sizeof(int));
  cudaMemcpy(d_text, text.data(), n, cudaMemcpyHostToDevice);
  cudaMemset(d_spaces, 0, sizeof(int));

  count_spaces<<<n / 128, 128>>>(d_text, d_spaces);
  cudaMemcpy(&got, d_spaces, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_text);
  cudaFree(d_spaces);

  std::printf("result: %d spaces (expected %d)\n", got, expected);
  return got == expected ? 0 : 1;
}
