#include <algorithm>
#include <cub/device/device_histogram.cuh>

#include "atomics/histogram.cuh"
#include "bench.hpp"
#include "harness/device_buffer.hpp"

namespace atomlab::bench {
namespace {

using atomics::histogram_bins;

__global__ void global_bins(const unsigned char* input, std::size_t n, unsigned* bins) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[input[i]], 1);
}

__global__ void shared_bins(const unsigned char* input, std::size_t n, unsigned* bins) {
  static_assert(ladder_threads == histogram_bins);
  __shared__ unsigned own[histogram_bins];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&own[input[i]], 1);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

void run_case(const std::string& name, const std::vector<unsigned>& words, const Measure& measure) {
  const std::size_t n = 4 * words.size();
  std::vector<unsigned> expected(histogram_bins);
  for (const unsigned word : words) {
    for (int shift = 0; shift < 32; shift += 8) ++expected[word >> shift & 0xFF];
  }
  const DeviceBuffer storage("input", words);
  const auto* input = reinterpret_cast<const unsigned char*>(storage.get());
  const DeviceBuffer<unsigned> bins("bins", histogram_bins);

  std::size_t scratch_size = 0;
  const auto run_cub = [&](void* scratch) {
    check(cub::DeviceHistogram::HistogramEven(scratch, scratch_size, input, bins.get(),
                                              histogram_bins + 1, 0, histogram_bins,
                                              static_cast<int>(n)),
          "CUB");
  };
  run_cub(nullptr);
  const DeviceBuffer<char> scratch("CUB's scratch", scratch_size);
  const auto run_rung = [&](auto kernel, unsigned blocks) {
    check(cudaMemsetAsync(bins.get(), 0, histogram_bins * sizeof(unsigned)), "zeroing the bins");
    kernel<<<blocks, ladder_threads>>>(input, n, bins.get());
  };
  const auto verify = [&] {
    const bool equal = bins.to_host() == expected;
    bins.poison();
    return equal ? Problem{} : "the bins differ from gold's";
  };
  measure({"histogram",
           name,
           n,
           input,
           n,
           0,
           {{"ours", [&] { check(atomics::histogram(input, n, bins.get()), "histogram"); }, verify},
            {"cub", [&] { run_cub(scratch.get()); }, verify},
            {"global_atomics", [&] { run_rung(global_bins, ladder_blocks(n)); }, verify},
            {"shared_bins", [&] { run_rung(shared_bins, std::min(ladder_blocks(n), 1024U)); },
             verify}}});
}

}  // namespace

void bench_histogram(std::size_t n, const Measure& measure) {
  run_case("uniform", scrambled_items(n / 4), measure);
  run_case("one value", std::vector(n / 4, 0x07070707U), measure);
}

}  // namespace atomlab::bench
