// Starts as many programs do: it asks about the device, pins its buffer, and sets a stream's
// priority.
// Ordinary set-up calls.
//@ run
//@   gpu prints: result: 150 1 1
#include <cuda_profiler_api.h>
#include <cstdio>
#include <cstdlib>
#include <vector>
#define CHECK(call)                                 \
  if (cudaError_t e = (call)) {                     \
    printf("%s: %s\n", #call, cudaGetErrorName(e)); \
    exit(1);                                        \
  }
__global__ void count(int* total) { atomicAdd(total, 1); }
void CUDART_CB finished(void* flag) { *static_cast<int*>(flag) = 1; }
int main() {
  for (cudaDeviceAttr attribute :
       {cudaDevAttrClockRate, cudaDevAttrMemoryClockRate, cudaDevAttrGlobalMemoryBusWidth,
        cudaDevAttrL2CacheSize, cudaDevAttrGpuOverlap, cudaDevAttrAsyncEngineCount,
        cudaDevAttrMaxPitch}) {
    int value = 0;
    CHECK(cudaDeviceGetAttribute(&value, attribute, 0));
    if (value <= 0) return 1;
  }
  int least, greatest, called = 0, *total;
  cudaStream_t stream;
  cudaPointerAttributes kind;
  std::vector<int> host(4096);
  CHECK(cudaProfilerStart());
  CHECK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  CHECK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, greatest));
  CHECK(cudaHostRegister(host.data(), host.size() * sizeof(int), cudaHostRegisterDefault));
  CHECK(cudaMalloc(&total, 64));
  CHECK(cudaPointerGetAttributes(&kind, total));
  CHECK(cudaMemset2DAsync(total, 32, 0, 32, 2, stream));
  count<<<3, 50, 0, stream>>>(total);
  CHECK(cudaMemcpyAsync(host.data(), total, sizeof(int), cudaMemcpyDeviceToHost, stream));
  CHECK(cudaLaunchHostFunc(stream, finished, &called));
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaHostUnregister(host.data()));
  CHECK(cudaProfilerStop());
  printf("result: %d %d %d\n", host[0], called, kind.type == cudaMemoryTypeDevice);
}
