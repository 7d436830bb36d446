#include <cub/block/block_reduce.cuh>
#include <cub/device/device_reduce.cuh>

#include "atomics/reduce.cuh"
#include "bench.hpp"
#include "harness/device_buffer.hpp"

namespace atomlab::bench {
namespace {

// A rung with more CAS loops than this would take seconds, and is left out.
constexpr std::size_t max_cas_loops = 1 << 14;

__global__ void set_to_one(unsigned* product) { *product = 1; }

// One CAS loop for each `group` threads. n is a multiple of the block size.
template <int group>
__global__ void ladder(const unsigned* input, unsigned* product) {
  unsigned value = input[blockIdx.x * blockDim.x + threadIdx.x];
  if constexpr (group == 32) {
    for (int distance = 16; distance > 0; distance /= 2)
      value *= __shfl_xor_sync(~0U, value, distance);
  } else if constexpr (group > 32) {
    value = cub::BlockReduce<unsigned, group>().Reduce(value, atomics::Multiply{});
  }
  if (threadIdx.x % group == 0) atomics::fetch_mul(product, value);
}

}  // namespace

void bench_product(std::size_t n, const Measure& measure) {
  std::vector<unsigned> items = scrambled_items(n);
  unsigned expected = 1;
  for (unsigned& item : items) expected *= item |= 1;  // even factors would soon make it 0
  const DeviceBuffer input("input", items);
  const DeviceBuffer<unsigned> product("product", 1);
  const DeviceBuffer<atomics::ReduceScratch<unsigned>> scratch("scratch", 1);

  std::size_t cub_size = 0;
  const auto run_cub = [&](void* cub_scratch) {
    check(cub::DeviceReduce::Reduce(cub_scratch, cub_size, input.get(), product.get(),
                                    static_cast<int>(n), atomics::Multiply{}, 1U),
          "CUB");
  };
  run_cub(nullptr);
  const DeviceBuffer<char> cub_scratch("CUB's scratch", cub_size);
  const auto run_ours = [&] {
    check(atomics::reduce(input.get(), n, product.get(), atomics::Multiply{}, 1, scratch.get()),
          "reduce");
  };
  const auto verify = [&] {
    const unsigned got = product.to_host()[0];
    product.poison();
    return got == expected ? Problem{}
                           : std::to_string(got) + ", but gold says " + std::to_string(expected);
  };

  Job job{"cas_update",
          "product",
          n,
          input.get(),
          4 * n,
          0,
          {{"ours", run_ours, verify}, {"cub", [&] { run_cub(cub_scratch.get()); }, verify}}};
  const auto add_rung = [&](const char* name, void (*kernel)(const unsigned*, unsigned*),
                            std::size_t group) {
    const auto run = [&, kernel] {
      set_to_one<<<1, 1>>>(product.get());
      kernel<<<ladder_blocks(n), ladder_threads>>>(input.get(), product.get());
    };
    if (n / group <= max_cas_loops) job.methods.push_back({name, run, verify});
  };
  add_rung("per_thread", ladder<1>, 1);
  add_rung("per_warp", ladder<32>, 32);
  add_rung("per_block", ladder<ladder_threads>, ladder_threads);
  measure(job);
}

}  // namespace atomlab::bench
