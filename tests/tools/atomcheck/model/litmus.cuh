// Runs one litmus test many times, a launch each, and says whether its outcome was ever seen.
// A test is a struct with a name, a verdict, a body for each role and the outcome to look for.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <cuda/atomic>

constexpr auto relaxed = cuda::memory_order_relaxed, acquire = cuda::memory_order_acquire,
               release = cuda::memory_order_release, acq_rel = cuda::memory_order_acq_rel,
               seq_cst = cuda::memory_order_seq_cst;
using Device = cuda::atomic_ref<int, cuda::thread_scope_device>;
using Block = cuda::atomic_ref<int, cuda::thread_scope_block>;

struct Cells {
  int x, y, z, r[4];
};
enum Verdict { forbidden, allowed };

// Each role is lane 0 of a warp of its own. Roles 0 to together - 1 share block 0, and so on.
template <class Test>
__global__ void run_roles(Cells* cells) {
  if (threadIdx.x % 32 == 0) Test::role(blockIdx.x * Test::together + threadIdx.x / 32, *cells);
}

template <class Test>
bool agrees(int launches) {
  Cells *device, host;
  cudaMalloc(&device, sizeof host);
  int seen = 0;
  for (int launch = 0; launch < launches; ++launch) {
    cudaMemset(device, 0, sizeof host);
    run_roles<Test>
        <<<(Test::roles + Test::together - 1) / Test::together, 32 * Test::together - 31>>>(device);
    if (cudaMemcpy(&host, device, sizeof host, cudaMemcpyDeviceToHost) != cudaSuccess) std::exit(2);
    seen += Test::outcome(host);
  }
  cudaFree(device);
  std::printf("litmus %s %s %d\n", Test::name, Test::verdict == allowed ? "allowed" : "forbidden",
              seen);
  return Test::verdict == allowed || seen == 0;
}

template <class... Tests>
int run_tests(int argc, char** argv) {
  const int launches = argc > 1 ? std::atoi(argv[1]) : 2000;
  bool right = true;
  ((right &= agrees<Tests>(launches)), ...);
  return right ? 0 : 1;
}

#define LITMUS(NAME, VERDICT, ROLES, TOGETHER, OUTCOME, ...)     \
  struct NAME {                                                  \
    static constexpr const char* name = #NAME;                   \
    static constexpr Verdict verdict = VERDICT;                  \
    static constexpr int roles = ROLES, together = TOGETHER;     \
    static bool outcome(const Cells& c) { return OUTCOME; }      \
    static __device__ void role(int t, Cells& c) { __VA_ARGS__ } \
  }
