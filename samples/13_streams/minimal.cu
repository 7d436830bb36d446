// A missing wait and its fix, in plain CUDA. Copy this file anywhere:  nvcc minimal.cu && ./a.out
//
// With no GPU, see it happen on atomlab's simulator:  ./run.sh atomcheck minimal.cu --schedule late
#include <cstdio>
#include <cstdlib>

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

// This kernel is right: a thousand threads each add 1.
__global__ void count(int* counter) { atomicAdd(counter, 1); }

// Queues three things on one stream: clearing the counter, the kernel, and a copy to the host.
void queue_work(int* counter, int* result, cudaStream_t stream) {
  *result = 0;
  check(cudaMemsetAsync(counter, 0, sizeof(int), stream));  // on the kernel's own stream
  count<<<4, 250, 0, stream>>>(counter);
  check(cudaGetLastError());
  check(cudaMemcpyAsync(result, counter, sizeof(int), cudaMemcpyDeviceToHost, stream));
}

int mistake(int* counter, int* result, cudaStream_t stream) {
  queue_work(counter, result, stream);
  return *result;  // the work is queued, but it need not have run
}

int fix(int* counter, int* result, cudaStream_t stream) {
  queue_work(counter, result, stream);
  check(cudaStreamSynchronize(stream));  // waits until the stream is empty
  return *result;
}

int main() {
  int *counter = nullptr, *result = nullptr;
  cudaStream_t stream = nullptr;
  check(cudaMalloc(&counter, sizeof(int)));
  check(cudaMallocHost(&result, sizeof(int)));  // pinned memory, which the GPU can reach itself
  check(cudaStreamCreate(&stream));

  printf("wanted:  1000\n");
  printf("mistake: %d\n", mistake(counter, result, stream));
  check(cudaDeviceSynchronize());  // that work must end before `result` is used again
  printf("fix:     %d\n", fix(counter, result, stream));

  check(cudaStreamDestroy(stream));
  check(cudaFreeHost(result));
  check(cudaFree(counter));
}
