// "The same numbers give a different sum"
//
// Eleven threads each add one float to a sum with atomicAdd. The middle one adds 16777216, and the
// other ten add 1. No update is lost and there is no data race, yet the sum need not be 16777226,
// nor the same from one run to the next.
//
// minimal.cu, beside this file, is the same lesson in plain CUDA. Start there, and read both beside
// docs/lessons/float_sums.md.

#include "gold.hpp"
#include "harness/harness.hpp"

using namespace atomlab;

// The mistake. Each addition is rounded to a float, and just above 16777216 floats are 2 apart. So
// the 1s that come before the big item add up, and each one after it adds 0, or 2. CUDA promises
// no order.
__global__ void any_order(const float* items, float* sum, float* replaced) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // From the returned values, gold checks every single addition, bit for bit.
  replaced[i] = atomicAdd(sum, items[i]);
}

// The same additions in two launches. The second kernel starts when the first has finished, so the
// host can put the big item first or last.
__global__ void add_big(const float* items, unsigned big, float* sum) {
  atomicAdd(sum, items[big]);
}

__global__ void add_small(const float* items, unsigned big, float* sum) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i != big) atomicAdd(sum, items[i]);
}

// More accurate: a double has 53 significant bits to a float's 24. It still rounds, so with other
// items the order can still change the last bits.
__global__ void in_double(const float* items, double* sum) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(sum, static_cast<double>(items[i]));
}

// Reproducible, the first way: let the indices decide the order, not the timing. Each block adds
// neighbours, then neighbouring pairs, and so on.
__global__ void fixed_tree(const float* items, float* block_sums) {
  __shared__ float partial[1024];
  const unsigned t = threadIdx.x;
  partial[t] = items[blockIdx.x * blockDim.x + t];
  for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
    __syncthreads();  // the last round's sums are complete before this round reads them
    if (t % (2 * gap) == 0 && t + gap < blockDim.x) partial[t] += partial[t + gap];
  }
  // An atomicAdd here would bring the timing back, since blocks finish in any order.
  if (t == 0) block_sums[blockIdx.x] = partial[0];
}

__global__ void sum_the_blocks(const float* block_sums, unsigned blocks, float* sum) {
  float total = 0;
  for (unsigned b = 0; b < blocks; ++b) total += block_sums[b];
  *sum = total;
}

// Reproducible, the second way: make the order irrelevant. Each item is rounded once, by itself, to
// a whole number of units, and integer addition does not round. The sum must fit in 64 bits.
constexpr float units_in_one = 1 << 20;

__global__ void fixed_point(const float* items, unsigned long long* units) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // __float2ll_rn rounds a float to the nearest long long. There is no atomicAdd for long long. The
  // unsigned one wraps round, and gives the same bits.
  atomicAdd(units, static_cast<unsigned long long>(__float2ll_rn(items[i] * units_in_one)));
}

// The host side: allocate, launch, and hand the results to the gold model in gold.hpp. A sum that
// is not the exact one is labelled logic-bug in the two mistakes, and rounded in the remedies.

Outcome run_any_order(const Run& run) {
  const DeviceBuffer items("items", gold::items(run));
  const DeviceBuffer<float> replaced("replaced", items.size());
  const DeviceValue sum("sum", 0.0F);
  any_order<<<run.blocks, run.threads>>>(items, sum, replaced);
  finish_launch();
  return gold::judge_any_order(run, sum.to_host(), replaced.to_host());
}

Outcome run_big_first(const Run& run) {
  const DeviceBuffer items("items", gold::items(run));
  const DeviceValue sum("sum", 0.0F);
  const unsigned big = gold::big_index(run);
  add_big<<<1, 1>>>(items, big, sum);
  add_small<<<run.blocks, run.threads>>>(items, big, sum);
  finish_launch();
  return gold::judge_bits(run, sum.to_host(), gold::big_first(run), Caveat::logic_bug);
}

Outcome run_big_last(const Run& run) {
  const DeviceBuffer items("items", gold::items(run));
  const DeviceValue sum("sum", 0.0F);
  const unsigned big = gold::big_index(run);
  add_small<<<run.blocks, run.threads>>>(items, big, sum);
  add_big<<<1, 1>>>(items, big, sum);
  finish_launch();
  return gold::judge_bits(run, sum.to_host(), gold::big_last(run), Caveat::rounded);
}

Outcome run_in_double(const Run& run) {
  const DeviceBuffer items("items", gold::items(run));
  const DeviceValue sum("sum", 0.0);
  in_double<<<run.blocks, run.threads>>>(items, sum);
  finish_launch();
  return gold::judge_by_bound(run, sum.to_host(), Caveat::rounded);
}

Outcome run_fixed_tree(const Run& run) {
  const DeviceBuffer items("items", gold::items(run));
  const DeviceBuffer<float> block_sums("block_sums", run.blocks), sum("sum", 1);
  fixed_tree<<<run.blocks, run.threads>>>(items, block_sums);
  sum_the_blocks<<<1, 1>>>(block_sums, run.blocks, sum);
  finish_launch();
  return gold::judge_bits(run, sum.to_host().front(), gold::fixed_tree(run), Caveat::rounded);
}

Outcome run_fixed_point(const Run& run) {
  const DeviceBuffer items("items", gold::items(run));
  const DeviceValue units("units", 0ULL);
  fixed_point<<<run.blocks, run.threads>>>(items, units);
  finish_launch();
  const auto total = static_cast<long long>(units.to_host());
  const double sum = static_cast<double>(total) / units_in_one;
  return gold::judge_bits(run, sum, gold::fixed_point(run), Caveat::rounded);
}

int main(int argc, char** argv) {
  // clang-format off
  const Lesson lesson{
    .name = "float_sums",
    .title = "The same numbers give a different sum",
    .question = "Eleven threads atomicAdd a float each: five 1s, 16777216, and five more 1s.",
    .expected = "The exact sum of the items, on every run. For those eleven, it is 16777226.",
    .why = "No update is lost, but each addition is rounded, so the order matters, and atomics "
           "promise none. For the same bits on every run, fix the order or add integers.",
    .next = {"--variant any_order --schedule random --repeat 200",
             "--variant big_first --hundredths 101   # predict the sum first"},
    .threads = 11,
    .parameters = {
      {.name = "big", .value = 1 << 24, .min = -(1 << 30), .max = 1 << 30,
       .help = "The middle item, rounded to a float"},
      {.name = "hundredths", .value = 100, .min = -1000, .max = 1000,
       .help = "Every other item, in hundredths"}},
    .variants = {
      {.name = "any_order", .kind = Kind::correct, .run = run_any_order,
       .gold = gold::predict_bound<float>,
       .summary = "atomicAdd on a float: no race, but the order decides the sum"},
      {.name = "big_first", .kind = Kind::correct, .run = run_big_first,
       .gold = gold::predict_big_first,
       .summary = "the big item first, so that the small ones are added to a big sum"},
      {.name = "big_last", .kind = Kind::correct, .run = run_big_last,
       .gold = gold::predict_big_last,
       .summary = "the same items, with the small ones first"},
      {.name = "in_double", .kind = Kind::correct, .run = run_in_double,
       .gold = gold::predict_bound<double>,
       .summary = "atomicAdd on a double: more accurate, but still in any order"},
      {.name = "fixed_tree", .kind = Kind::correct, .run = run_fixed_tree,
       .gold = gold::predict_fixed_tree,
       .summary = "one fixed order, so the same launch always gives the same sum"},
      {.name = "fixed_point", .kind = Kind::correct, .run = run_fixed_point,
       .gold = gold::predict_fixed_point,
       .summary = "the fix: add integers, so that every order gives the same sum",
       .is_fix = true}}};
  // clang-format on
  return run_lesson(lesson, argc, argv);
}
