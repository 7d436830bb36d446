// The code that docs/reference/helpers.md quotes. All pointers are to device memory.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

#include "atomics/append.cuh"
#include "atomics/reduce.cuh"

namespace atomlab::examples {

__global__ void track(const float* readings, float* highest, unsigned* capped_total);
__global__ void find_negatives(const float* readings, unsigned size,
                               atomics::List<unsigned> by_warp, atomics::List<unsigned> by_block);

cudaError_t summarise(const float* readings, std::size_t size, atomics::List<float> positives,
                      float* lowest, atomics::ReduceScratch<float>* scratch, cudaStream_t stream);

}  // namespace atomlab::examples
