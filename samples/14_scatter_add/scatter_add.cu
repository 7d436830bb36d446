// "out[key[i]] += value[i] is slow, and never the same twice"
//
// Each thread has one pair of a key and a value, and adds the value to that key's sum. Half of the
// pairs have the key 0, as real data often has a favourite.
//
// minimal.cu, beside this file, is the same surprise in plain CUDA. Start there, and read both
// beside docs/lessons/scatter_add.md.

#include <cuda_fp16.h>

#include "gold.hpp"
#include "harness/harness.hpp"
#include "harness/timing.hpp"

using namespace atomlab;

struct Pairs {
  const int* key;
  const float* value;
  int keys;  // every key is below this
};

__device__ unsigned own_pair() { return blockIdx.x * blockDim.x + threadIdx.x; }

// The loop as it would be on a CPU. Threads with the same key lose one another's updates.
__global__ void plain(Pairs in, float* out) {
  const unsigned i = own_pair();
  out[in.key[i]] += in.value[i];
}

// This loses nothing. But the pairs of a hot key queue for one address, and each addition rounds,
// so the last digits depend on the order in which the threads arrive.
__global__ void per_pair(Pairs in, float* out) {
  const unsigned i = own_pair();
  atomicAdd(&out[in.key[i]], in.value[i]);
}

// The lanes of a warp that have the same key add up first, and the lowest of them makes the atomic.
__global__ void per_warp(Pairs in, float* out) {
  const unsigned i = own_pair(), lane = threadIdx.x % 32;
  const unsigned lanes = min(blockDim.x - (threadIdx.x - lane), 32U);  // a last warp may be short
  const int key = in.key[i];
  const float value = in.value[i];
  const unsigned peers = __match_any_sync(0xFFFFFFFF >> (32 - lanes), key);  // a bit for each
  float sum = 0;
  for (unsigned rest = peers; rest != 0; rest &= rest - 1)  // this clears the lowest bit
    sum += __shfl_sync(peers, value, __ffs(rest) - 1);      // and __ffs finds it, counting from 1
  if (lane + 1 == __ffs(peers)) atomicAdd(&out[key], sum);
}

// Each block keeps sums of its own in shared memory, and adds those to the global ones at its end.
template <class Sum>
__device__ void add_through_block(Pairs in, Sum amount, Sum* out) {
  __shared__ Sum ours[gold::most_keys];
  for (int k = threadIdx.x; k < in.keys; k += blockDim.x) ours[k] = 0;
  __syncthreads();
  atomicAdd(&ours[in.key[own_pair()]], amount);
  __syncthreads();
  for (int k = threadIdx.x; k < in.keys; k += blockDim.x) {
    if (ours[k] != 0) atomicAdd(&out[k], ours[k]);
  }
}

__global__ void per_block(Pairs in, float* out) {
  add_through_block(in, in.value[own_pair()], out);
}

// The fix for both troubles. Whole numbers add up to the same total in any order, so this counts in
// units of 2^-24. A negative value works too, because unsigned sums wrap around.
using Units = unsigned long long;
constexpr float units_in_one = 1 << 24;

__global__ void fixed_point(Pairs in, Units* out) {
  add_through_block(in, Units(llrintf(in.value[own_pair()] * units_in_one)), out);
}

// A mean needs a key's sum and its count. One atomic can add to both, if they lie side by side.
// Each of the two is updated atomically, but not the two as one. float2 and half2 name types, so
// these two kernels have a prefix.
__global__ void add_float2(Pairs in, float2* out) {
  const unsigned i = own_pair();
#if __CUDA_ARCH__ >= 900
  atomicAdd(&out[in.key[i]], make_float2(in.value[i], 1));
#else
  atomicAdd(&out[in.key[i]].x, in.value[i]);
  atomicAdd(&out[in.key[i]].y, 1);
#endif
}

// A half has 11 bits of precision. It cannot hold 2049, so a count that reaches 2048 stays there.
__global__ void add_half2(Pairs in, __half2* out) {
  const unsigned i = own_pair();
  atomicAdd(&out[in.key[i]], __floats2half2_rn(in.value[i], 1));
}

// The host side: allocate, launch, and hand the results to the gold model in gold.hpp.

template <class Sum, class Judge>
Outcome run_kernel(const Run& run, void kernel(Pairs, Sum*), Judge judge) {
  const DeviceBuffer key("key", gold::keys(run));
  const DeviceBuffer value("value", gold::values(run));
  const DeviceBuffer<Sum> out("out", run.number("keys"));
  const auto work = [&] {
    check(cudaMemsetAsync(out, 0, out.size() * sizeof(Sum)), "clearing the sums");
    kernel<<<run.blocks, run.threads>>>({key, value, run.get("keys")}, out);
  };
  work();
  finish_launch();
  return with_cost(judge(out.to_host()), work);
}

template <void kernel(Pairs, float*), Kind kind = Kind::correct>
Outcome run_floats(const Run& run) {
  return run_kernel(run, kernel, [&](const std::vector<float>& sums) {
    return gold::judge_floats(run, kind, sums);
  });
}

Outcome run_fixed_point(const Run& run) {
  return run_kernel(run, fixed_point, [&](const std::vector<Units>& units) {
    std::vector<double> sums;
    sums.reserve(units.size());
    for (const Units count : units)
      sums.push_back(static_cast<long long>(count) / double{units_in_one});
    return gold::judge_fixed_point(run, sums);
  });
}

// A half2 and a float2 both have an x and a y.
template <class Two, void kernel(Pairs, Two*), int precision>
Outcome run_means(const Run& run) {
  return run_kernel(run, kernel, [&](const std::vector<Two>& found) {
    std::vector<gold::SumAndCount> both;
    both.reserve(found.size());
    for (const Two& two : found) both.push_back({float(two.x), float(two.y)});
    return gold::judge_means(run, precision, both);
  });
}

int main(int argc, char** argv) {
  // clang-format off
  const Lesson lesson{
    .name = "scatter_add",
    .title = "out[key[i]] += value[i] is slow, and never the same twice",
    .question = "Each thread adds its value to the sum of its key, and half of the threads have the "
                "key 0. How can that be quick, and give the same sums on every run?",
    .expected = "Every key's sum is the exact one. The results show that of key 0.",
    .why = "Atomics on one address take turns, so combine the pairs of a key in a warp or a block "
           "first. Float additions round, so their order shows in the sum. Whole numbers do not "
           "round, so add in fixed point.",
    .next = {"--variant per_pair --repeat 20   # how many different sums?",
             "--blocks 16384 --threads 256 --hot 90   # on a GPU, compare the times"},
    .blocks = 20,
    .threads = 256,
    .parameters = {{.name = "keys", .value = 64, .min = 1, .max = gold::most_keys,
                    .help = "How many different keys there are"},
                   {.name = "hot", .value = 50, .min = 0, .max = 100,
                    .help = "Per cent of the pairs that are given the key 0"}},
    .variants = {
      {.name = "plain", .kind = Kind::racy, .run = run_floats<plain, Kind::racy>,
       .gold = gold::predict_about, .summary = "out[key[i]] += value[i]"},
      {.name = "per_pair", .kind = Kind::correct, .run = run_floats<per_pair>,
       .gold = gold::predict_about, .summary = "one float atomicAdd for each pair"},
      {.name = "per_warp", .kind = Kind::correct, .run = run_floats<per_warp>,
       .gold = gold::predict_about, .summary = "one for each key in a warp"},
      {.name = "per_block", .kind = Kind::correct, .run = run_floats<per_block>,
       .gold = gold::predict_about, .summary = "one for each key in a block"},
      {.name = "fixed_point", .kind = Kind::correct, .run = run_fixed_point,
       .gold = gold::predict_fixed_point,
       .summary = "the fix: one for each key in a block, on whole numbers", .is_fix = true},
      {.name = "float2", .kind = Kind::correct, .run = run_means<float2, add_float2, 24>,
       .gold = gold::predict_count<24>, .summary = "a sum and a count in one atomic"},
      {.name = "half2", .kind = Kind::correct, .run = run_means<__half2, add_half2, 11>,
       .gold = gold::predict_count<11>, .summary = "the same in 16-bit floats"}}};
  // clang-format on
  return run_lesson(lesson, argc, argv);
}
