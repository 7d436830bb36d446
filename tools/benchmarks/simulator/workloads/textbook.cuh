// Kernels as a textbook has them. Only barriers order their accesses.
#pragma once

#include <algorithm>

#include "array.cuh"
#include "workloads.hpp"

namespace atomlab::bench {
namespace {

constexpr int tile = 16;

__global__ void saxpy(int n, float a, const float* x, float* y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] = a * x[i] + y[i];
}

bool run_stream(unsigned blocks) {
  const int n = 4 * blocks * block_size;
  std::vector<float> values = scattered<float>(n, 1000);
  const Array x(values), y(values);
  saxpy<<<blocks, block_size>>>(n, 2, x.get(), y.get());
  for (float& value : values) value *= 3;
  return y.to_host() == values;
}

__global__ void matmul(const float* a, const float* b, float* c, int n) {
  __shared__ float rows[tile][tile], columns[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  float sum = 0;
  for (int first = 0; first < n; first += tile) {
    rows[y][x] = a[row * n + first + x];
    columns[y][x] = b[(first + y) * n + column];
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += rows[y][k] * columns[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

bool run_matmul(unsigned blocks) {
  const unsigned tiles = tiles_on_a_side(blocks), n = tiles * tile;
  const std::vector<float> left = scattered<float>(n * n, 7), right = scattered<float>(n * n, 5);
  const Array a(left), b(right);
  const Array<float> c(n * n);
  matmul<<<dim3(tiles, tiles), dim3(tile, tile)>>>(a.get(), b.get(), c.get(), n);
  std::vector<float> wanted(n * n);
  for (unsigned row = 0; row < n; ++row) {
    for (unsigned k = 0; k < n; ++k) {
      for (unsigned x = 0; x < n; ++x) wanted[row * n + x] += left[row * n + k] * right[k * n + x];
    }
  }
  return c.to_host() == wanted;
}

__global__ void shared_histogram(const unsigned char* bytes, int n, unsigned* bins) {
  __shared__ unsigned ours[bin_count];
  ours[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&ours[bytes[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], ours[threadIdx.x]);
}

bool run_shared_histogram(unsigned blocks) {
  const auto values = scattered<unsigned char>(16 * blocks * block_size, bin_count);
  const Array bytes(values);
  const Array<unsigned> bins(bin_count);
  shared_histogram<<<blocks, block_size>>>(bytes.get(), values.size(), bins.get());
  std::vector<unsigned> wanted(bin_count);
  for (const unsigned char value : values) ++wanted[value];
  return bins.to_host() == wanted;
}

// Each block sorts its own keys.
__global__ void bitonic_sort(int* keys) {
  __shared__ int ours[block_size];
  const unsigned t = threadIdx.x;
  ours[t] = keys[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned length = 2; length <= blockDim.x; length *= 2) {
    for (unsigned gap = length / 2; gap > 0; gap /= 2) {
      const unsigned partner = t ^ gap;
      if (partner > t && (ours[t] > ours[partner]) == ((t & length) == 0)) {
        const int mine = ours[t];
        ours[t] = ours[partner];
        ours[partner] = mine;
      }
      __syncthreads();
    }
  }
  keys[blockIdx.x * blockDim.x + t] = ours[t];
}

bool run_bitonic_sort(unsigned blocks) {
  std::vector<int> values = scattered<int>(blocks * block_size, 1 << 20);
  const Array keys(values);
  bitonic_sort<<<blocks, block_size>>>(keys.get());
  for (auto first = values.begin(); first != values.end(); first += block_size)
    std::sort(first, first + block_size);
  return keys.to_host() == values;
}

__global__ void stencil(const float* in, float* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  const int i = y * n + x;
  out[i] = 0.25F * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) - in[i];
}

bool run_stencil(unsigned blocks) {
  const unsigned tiles = tiles_on_a_side(blocks), n = tiles * tile;
  const std::vector<float> v = scattered<float>(n * n, 1000);
  const Array in(v);
  const Array<float> out(n * n);
  stencil<<<dim3(tiles, tiles), dim3(tile, tile)>>>(in.get(), out.get(), n);
  std::vector<float> wanted(n * n);
  for (unsigned y = 1; y < n - 1; ++y) {
    for (unsigned i = y * n + 1; i < y * n + n - 1; ++i)
      wanted[i] = 0.25F * (v[i - 1] + v[i + 1] + v[i - n] + v[i + n]) - v[i];
  }
  return out.to_host() == wanted;
}

}  // namespace
}  // namespace atomlab::bench
