// A tiled product of matrices that loads the next tiles while it works on these.
// Pipelines, barriers and cooperative copies.
//@ run sm_80: -arch=sm_80
//@   gpu prints: PASSED
// The same, which here become bulk copies.
//@ run sm_90: -arch=sm_90
//@   gpu prints: PASSED
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "common.h"

namespace cg = cooperative_groups;
#pragma nv_diag_suppress static_var_with_dynamic_init
constexpr int T = 16, N = 48, STAGES = 2;

__global__ void withPipeline(const float* A, const float* B, float* C) {
  __shared__ float As[STAGES][T][T], Bs[STAGES][T][T];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, STAGES> state;
  auto pipe = cuda::make_pipeline(cg::this_thread_block(), &state);
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * T + y, col = blockIdx.x * T + x;
  float sum = 0;
  for (int tile = 0, loaded = 0; tile < N / T; tile++) {
    for (; loaded < N / T && loaded < tile + STAGES; loaded++) {
      pipe.producer_acquire();
      cuda::memcpy_async(&As[loaded % STAGES][y][x], &A[row * N + loaded * T + x], sizeof(float),
                         pipe);
      cuda::memcpy_async(&Bs[loaded % STAGES][y][x], &B[(loaded * T + y) * N + col], sizeof(float),
                         pipe);
      pipe.producer_commit();
    }
    pipe.consumer_wait();
    for (int k = 0; k < T; k++) sum += As[tile % STAGES][y][k] * Bs[tile % STAGES][k][x];
    pipe.consumer_release();
  }
  C[row * N + col] = sum;
}

__global__ void withBarrier(const float* A, const float* B, float* C) {
  __shared__ alignas(16) float As[T][T], Bs[T][T];
  __shared__ cuda::barrier<cuda::thread_scope_block> bar;
  auto block = cg::this_thread_block();
  const int x = threadIdx.x, y = threadIdx.y;
  if (block.thread_rank() == 0) init(&bar, block.size());
  block.sync();
  float sum = 0;
  for (int tile = 0; tile < N / T; tile++) {
    const auto bytes = cuda::aligned_size_t<16>(T * sizeof(float));
    if (x == 0) cuda::memcpy_async(As[y], &A[(blockIdx.y * T + y) * N + tile * T], bytes, bar);
    if (x == 1) cuda::memcpy_async(Bs[y], &B[(tile * T + y) * N + blockIdx.x * T], bytes, bar);
    bar.arrive_and_wait();
    for (int k = 0; k < T; k++) sum += As[y][k] * Bs[k][x];
    bar.arrive_and_wait();
  }
  C[(blockIdx.y * T + y) * N + blockIdx.x * T + x] = sum;
}

__global__ void withGroups(const float* A, const float* B, float* C) {
  __shared__ float rows[T * N], all[N * N];
  auto block = cg::this_thread_block();
  cg::memcpy_async(block, rows, A + blockIdx.y * T * N, sizeof rows);
  cg::memcpy_async(block, all, B, sizeof all);
  cg::wait(block);
  float sum = 0;
  for (int k = 0; k < N; k++)
    sum += rows[threadIdx.y * N + k] * all[k * N + blockIdx.x * T + threadIdx.x];
  C[(blockIdx.y * T + threadIdx.y) * N + blockIdx.x * T + threadIdx.x] = sum;
}

int main() {
  float *A, *B, *C;
  int wrong = 0;
  for (float** matrix : {&A, &B, &C}) CHECK(cudaMallocManaged(matrix, N * N * sizeof(float)));
  for (int i = 0; i < N * N; i++) A[i] = i % 7, B[i] = i % 5;
  for (auto kernel : {withPipeline, withBarrier, withGroups}) {
    CHECK(cudaMemset(C, 0, N * N * sizeof(float)));
    kernel<<<dim3(N / T, N / T), dim3(T, T)>>>(A, B, C);
    CHECK(cudaDeviceSynchronize());
    for (int i = 0; i < N * N; i++) {
      float sum = 0;
      for (int k = 0; k < N; k++) sum += A[i / N * N + k] * B[k * N + i % N];
      wrong += sum != C[i];
    }
  }
  return verdict(wrong);
}
