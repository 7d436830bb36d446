// A captured graph forks into two streams and joins them, and is launched three times.
// Stream capture.
//@ run right
//@   gpu prints: result: 33
// No edge joins the two kernels.
//@ run bug: -DBUG
#include <cstdio>
__global__ void add(int* x, int amount) { *x += amount; }  //~[bug] error: race (graph_unordered)
int main() {
  int *x, got;
  cudaStream_t first, second;
  cudaEvent_t fork, join;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaMalloc(&x, 4);
  cudaMemset(x, 0, 4);
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaEventCreate(&fork);
  cudaEventCreate(&join);
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
#ifdef BUG
  cudaEventRecord(fork, first);
  add<<<1, 1, 0, first>>>(x, 1);
#else
  add<<<1, 1, 0, first>>>(x, 1);
  cudaEventRecord(fork, first);
#endif
  cudaStreamWaitEvent(second, fork);
  add<<<1, 1, 0, second>>>(x, 10);
  cudaEventRecord(join, second);
  cudaStreamWaitEvent(first, join);
  cudaStreamEndCapture(first, &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(ready, first);
  cudaMemcpy(&got, x, 4, cudaMemcpyDeviceToHost);
  printf("result: %d\n", got);
}
