// Launching a kernel, alone or close behind another, such as a tiny one that clears its counters.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>

namespace atomlab::atomics::detail {

// From compute capability 9.0, a kernel that launch_dependent() queues may start while the one
// before it is still running. Until it has called this, it must not touch what an earlier kernel of
// the same helper writes, nor write what one reads. It must call this even if it has nothing to do,
// or it could finish first, and the kernel after it would wait for too little.
__device__ inline void wait_for_predecessor() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

// Otherwise it starts as this kernel's blocks finish.
__device__ inline void let_dependent_start() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

template <class Clear>
__global__ void clear_kernel(Clear clear) {
  let_dependent_start();
  clear(threadIdx.x);
}

struct Shape {
  std::size_t blocks;
  unsigned threads;
  std::size_t shared_bytes = 0;
};

template <class... Arguments>
cudaError_t launch(void (*kernel)(Arguments...), Shape shape, cudaStream_t stream,
                   Arguments... arguments) {
  const cudaLaunchConfig_t config{
      dim3(shape.blocks), dim3(shape.threads), shape.shared_bytes, stream, nullptr, 0};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

// Never for a helper's first kernel, whose ordinary launch waits for the caller's earlier work.
template <class... Arguments>
cudaError_t launch_dependent(void (*kernel)(Arguments...), Shape shape, cudaStream_t stream,
                             Arguments... arguments) {
  cudaFuncAttributes compiled{};
  const cudaError_t status = cudaFuncGetAttributes(&compiled, kernel);
  if (status != cudaSuccess) return status;
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const unsigned attributes = compiled.ptxVersion >= 90 ? 1 : 0;  // older code does not wait
  const cudaLaunchConfig_t config{
      dim3(shape.blocks), dim3(shape.threads), shape.shared_bytes, stream, &overlap, attributes};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

template <class Clear, class... Arguments>
cudaError_t clear_then_launch(Clear clear, Shape clearing, void (*kernel)(Arguments...),
                              Shape shape, cudaStream_t stream, Arguments... arguments) {
  if (shape.blocks > 0x7FFFFFFF) return cudaErrorInvalidValue;
  const cudaError_t status = launch(clear_kernel<Clear>, clearing, stream, clear);
  if (status != cudaSuccess || shape.blocks == 0) return status;
  return launch_dependent(kernel, shape, stream, arguments...);
}

constexpr std::size_t divide_up(std::size_t n, std::size_t d) {
  return n / d + (n % d != 0 ? 1 : 0);
}

inline cudaError_t device_attribute(int& value, cudaDeviceAttr attribute) {
  int device = 0;
  const cudaError_t status = cudaGetDevice(&device);
  return status == cudaSuccess ? cudaDeviceGetAttribute(&value, attribute, device) : status;
}

inline cudaError_t limit_blocks(Shape& shape, std::size_t per_multiprocessor) {
  int multiprocessors = 0;
  const cudaError_t status = device_attribute(multiprocessors, cudaDevAttrMultiProcessorCount);
  shape.blocks = std::min(shape.blocks, multiprocessors * per_multiprocessor);
  return status;
}

}  // namespace atomlab::atomics::detail
