// Jacobi's method, with each pair of sweeps captured in a graph and its scratch space from a pool.
// Capture, pools and host functions.
//@ run: -lcudart
//@   gpu prints: PASSED
#include <math.h>
#include <stdint.h>

#include "common.h"

const int N = 64;

__global__ void sweep(const double* x, double* next, double* change) {
  const int i = threadIdx.x;
  next[i] = (1 + (i > 0 ? x[i - 1] : 0) + (i < N - 1 ? x[i + 1] : 0)) / 4;
  if (change) atomicAdd(change, fabs(next[i] - x[i]));
}

struct Progress {
  double* change;
  int rounds;
  bool converged;
};

void CUDART_CB look(void* data) {
  Progress* progress = (Progress*)data;
  progress->rounds++;
  progress->converged = *progress->change < 1e-9;
}

int main() {
  cudaMemPool_t pool;
  uint64_t keep = UINT64_MAX;
  CHECK(cudaDeviceGetDefaultMemPool(&pool, pickFastestDevice()));
  CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
  cudaStream_t stream, side;
  cudaEvent_t fork, join;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CHECK(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
  CHECK(cudaEventCreate(&fork));
  CHECK(cudaEventCreate(&join));
  double *x, *scratch, *change, middle;
  Progress progress = {};
  CHECK(cudaMallocHost(&progress.change, sizeof(double)));
  CHECK(cudaMallocAsync(&x, N * sizeof(double), stream));
  CHECK(cudaMallocAsync(&change, sizeof(double), stream));
  CHECK(cudaMemsetAsync(x, 0, N * sizeof(double), stream));

  cudaGraphExec_t exec = NULL;
  while (!progress.converged && progress.rounds < 100) {
    cudaGraph_t graph;
    size_t nodes;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(cudaEventRecord(fork, stream));
    CHECK(cudaStreamWaitEvent(side, fork, 0));
    CHECK(cudaMemsetAsync(change, 0, sizeof(double), side));
    CHECK(cudaEventRecord(join, side));
    CHECK(cudaMallocAsync(&scratch, N * sizeof(double), stream));
    sweep<<<1, N, 0, stream>>>(x, scratch, NULL);
    CHECK(cudaStreamWaitEvent(stream, join, 0));
    sweep<<<1, N, 0, stream>>>(scratch, x, change);
    CHECK(cudaFreeAsync(scratch, stream));
    CHECK(cudaMemcpyAsync(progress.change, change, sizeof(double), cudaMemcpyDeviceToHost, stream));
    CHECK(cudaLaunchHostFunc(stream, look, &progress));
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphGetNodes(graph, NULL, &nodes));
    CHECK(cudaGraphInstantiate(&exec, graph, NULL, NULL, 0));
    for (int i = 0; i < 5; i++) CHECK(cudaGraphLaunch(exec, stream));
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaGraphExecDestroy(exec));
    CHECK(cudaGraphDestroy(graph));
  }
  CHECK(cudaMemcpyAsync(&middle, x + N / 2, sizeof middle, cudaMemcpyDeviceToHost, stream));
  CHECK(cudaFreeAsync(x, stream));
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaMemPoolTrimTo(pool, 0));
  return verdict(!progress.converged || fabs(middle - 0.5) > 1e-6);
}
