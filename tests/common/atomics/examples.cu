// Compiled as C++17, which is all that the helpers ask of their users.

#include "examples.hpp"

#include <cmath>

#include "atomics/partition.cuh"
#include "atomics/update.cuh"

namespace atomlab::examples {

__global__ void track(const float* readings, float* highest, unsigned* capped_total) {
  atomics::fetch_max(highest, readings[threadIdx.x]);
  atomics::fetch_update(capped_total, [](unsigned old) { return min(old + 30, 100U); });
}

__global__ void find_negatives(const float* readings, unsigned size,
                               atomics::List<unsigned> by_warp, atomics::List<unsigned> by_block) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const bool is_negative = i < size && readings[i] < 0;
  if (is_negative) atomics::append_by_warp(by_warp, i);
  atomics::append_by_block(by_block, is_negative, i);  // every thread calls this one
}

struct IsPositive {
  __device__ bool operator()(float reading) const { return reading > 0; }
};

cudaError_t summarise(const float* readings, std::size_t size, atomics::List<float> positives,
                      float* lowest, atomics::ReduceScratch<float>* scratch, cudaStream_t stream) {
  const cudaError_t status = atomics::select(readings, size, positives, IsPositive{}, stream);
  if (status != cudaSuccess) return status;
  return atomics::reduce(readings, size, lowest, atomics::Minimum{}, INFINITY, scratch, stream);
}

}  // namespace atomlab::examples
