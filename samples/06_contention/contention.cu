// "My atomics are right, but slow"
//
// Atomics on one address take turns, however many threads the GPU can run. That is called
// contention. The cure is to combine within a warp or a block first, and then let one thread go to
// global memory for all of them. Every kernel here is correct: they differ only in cost.
//
// minimal.cu, beside this file, is the same lesson in plain CUDA. Start there, and read both beside
// docs/lessons/contention.md.

#include "atomics/update.cuh"
#include "gold.hpp"
#include "harness/harness.hpp"
#include "launch.cuh"

using namespace atomlab;

__device__ unsigned my_item(const unsigned* input) {
  return input[blockIdx.x * blockDim.x + threadIdx.x];
}

// A block's last warp may have fewer than 32 lanes. The mask has one bit for each lane that exists.
__device__ int lanes_in_warp() { return min(32, blockDim.x - threadIdx.x / 32 * 32); }
__device__ unsigned warp_mask() { return 0xffffffffU >> (32 - lanes_in_warp()); }

// The first job: append each item to list number item % n. The lists lie one after another in
// `slots`, and each has `room` slots, which is enough for every item.
//
// n is a template parameter so that the compiler knows it. With one list, the compiler can then see
// that all lanes add to the same address, and by itself makes one atomic of the warp's 32. With
// three, the address depends on the data, and it does not. CUDA never promises such combining.
template <int n>
__global__ void append_per_thread(const unsigned* input, unsigned* slots, Count* counts,
                                  Count room) {
  const unsigned item = my_item(input), list = item % n;
  slots[list * room + atomicAdd(&counts[list], 1)] = item;
}

// The lanes that want the same list find each other, and the lowest reserves slots for them all.
template <int n>
__global__ void append_per_warp(const unsigned* input, unsigned* slots, Count* counts, Count room) {
  const unsigned item = my_item(input), list = item % n;
  const unsigned peers = __match_any_sync(warp_mask(), list);       // a bit for each such lane
  const int rank = __popc(peers & ((1U << threadIdx.x % 32) - 1));  // how many peers are below me
  Count first = 0;
  if (rank == 0) first = atomicAdd(&counts[list], __popc(peers));
  first = __shfl_sync(peers, first, __ffs(peers) - 1);  // all peers copy the lowest one's `first`
  slots[list * room + first + rank] = item;
}

// Threads take their ranks from counters in shared memory, which no other block competes for. Then
// one thread for each list reserves slots for the whole block.
template <int n>
__global__ void append_per_block(const unsigned* input, unsigned* slots, Count* counts,
                                 Count room) {
  __shared__ unsigned wanted[n];
  __shared__ Count first[n];
  const unsigned item = my_item(input), list = item % n;
  for (unsigned k = threadIdx.x; k < n; k += blockDim.x) wanted[k] = 0;
  __syncthreads();  // the counters are zero before anyone adds
  const unsigned rank = atomicAdd(&wanted[list], 1);
  __syncthreads();  // everyone has added before the totals are read
  for (unsigned k = threadIdx.x; k < n; k += blockDim.x)
    first[k] = atomicAdd(&counts[k], wanted[k]);
  __syncthreads();  // the slots are reserved before anyone uses them
  slots[list * room + first[list] + rank] = item;
}

// The second job: multiply the items into one variable. fetch_mul is the CAS loop of
// racy_divide. Contention now costs twice: the swaps take turns, and each success makes the other
// attempts in flight fail, so m loops can need on the order of m * m attempts.
__global__ void cas_thread(const unsigned* input, unsigned* product) {
  atomics::fetch_mul(product, my_item(input));
}

// Unsigned products come out the same in any order and grouping, even when they wrap around. Each
// step halves the number of partial products, and lane 0 ends up with the whole.
__device__ unsigned warp_product(unsigned value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    const unsigned other = __shfl_down_sync(warp_mask(), value, distance);
    if (threadIdx.x % 32 + distance < lanes_in_warp()) value *= other;  // if that lane exists
  }
  return value;
}

__global__ void cas_warp(const unsigned* input, unsigned* product) {
  const unsigned value = warp_product(my_item(input));
  if (threadIdx.x % 32 == 0) atomics::fetch_mul(product, value);
}

__global__ void cas_block(const unsigned* input, unsigned* product) {
  __shared__ unsigned by_warp[32];
  unsigned value = warp_product(my_item(input));
  if (threadIdx.x % 32 == 0) by_warp[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (unsigned warp = 1; warp * 32 < blockDim.x; ++warp) value *= by_warp[warp];
  atomics::fetch_mul(product, value);
}

// The host side: one function for each variant. launch.cuh allocates, launches and measures.

Outcome run_one_list_per_thread(const Run& run) { return run_append(run, append_per_thread<1>, 1); }
Outcome run_one_list_per_warp(const Run& run) { return run_append(run, append_per_warp<1>, 1); }
Outcome run_one_list_per_block(const Run& run) { return run_append(run, append_per_block<1>, 1); }
Outcome run_three_lists_per_thread(const Run& run) {
  return run_append(run, append_per_thread<3>, 3);
}
Outcome run_three_lists_per_warp(const Run& run) { return run_append(run, append_per_warp<3>, 3); }
Outcome run_three_lists_per_block(const Run& run) {
  return run_append(run, append_per_block<3>, 3);
}
Outcome run_cas_thread(const Run& run) { return run_multiply(run, cas_thread, 1); }
Outcome run_cas_warp(const Run& run) { return run_multiply(run, cas_warp, 32); }
Outcome run_cas_block(const Run& run) { return run_multiply(run, cas_block, 1024); }

int main(int argc, char** argv) {
  using gold::predict_lists, gold::predict_product;
  const Numbers four_blocks{{"blocks", 4}};
  // clang-format off
  const Lesson lesson{
    .name = "contention",
    .title = "My atomics are right, but slow",
    .question = "Every thread appends an item to a list, or multiplies it into one variable.",
    .expected = "Every variant gets the right result. They differ in cost: a GPU reports the time, "
                "and the simulator counts the atomics in global and in shared memory.",
    .why = "Atomics on one address take turns, and a CAS loop that loses its turn starts again. "
           "Combine within the warp or the block, and send one atomic for all.",
    .next = {"--blocks 16384   # on a GPU: four million items",
             "--variant cas_thread --blocks 2   # half the loops: predict the cost"},
    .blocks = 256,
    .threads = 256,
    .variants = {
      {.name = "one_list_per_thread", .kind = Kind::correct, .run = run_one_list_per_thread,
       .gold = predict_lists, .summary = "one list, and an atomic for each thread"},
      {.name = "one_list_per_warp", .kind = Kind::correct, .run = run_one_list_per_warp,
       .gold = predict_lists, .summary = "one list, and an atomic for each warp of 32 threads"},
      {.name = "one_list_per_block", .kind = Kind::correct, .run = run_one_list_per_block,
       .gold = predict_lists, .summary = "one list, and a global atomic for each block"},
      {.name = "three_lists_per_thread", .kind = Kind::correct, .run = run_three_lists_per_thread,
       .gold = predict_lists, .summary = "three lists, and an atomic for each thread"},
      {.name = "three_lists_per_warp", .kind = Kind::correct, .run = run_three_lists_per_warp,
       .gold = predict_lists, .summary = "the fix: three lists, and three atomics for each warp",
       .is_fix = true},
      {.name = "three_lists_per_block", .kind = Kind::correct, .run = run_three_lists_per_block,
       .gold = predict_lists, .summary = "three lists, and three global atomics for each block"},
      {.name = "partition", .kind = Kind::correct, .run = run_partition, .gold = predict_lists,
       .summary = "three lists, by the ready-made atomics::partition"},
      {.name = "cas_thread", .kind = Kind::correct, .run = run_cas_thread, .gold = predict_product,
       .summary = "a product, with a CAS loop for each thread", .defaults = four_blocks},
      {.name = "cas_warp", .kind = Kind::correct, .run = run_cas_warp, .gold = predict_product,
       .summary = "a product, with a CAS loop for each warp", .defaults = four_blocks},
      {.name = "cas_block", .kind = Kind::correct, .run = run_cas_block, .gold = predict_product,
       .summary = "a product, with a CAS loop for each block", .defaults = four_blocks},
      {.name = "reduce", .kind = Kind::correct, .run = run_reduce, .gold = predict_product,
       .summary = "a product, by the ready-made atomics::reduce: one CAS loop in all",
       .defaults = four_blocks}}};
  // clang-format on
  return run_lesson(lesson, argc, argv);
}
