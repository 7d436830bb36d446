// "My tiled kernel is right for one warp"
//
// A block copies its input to shared memory, one tile at a time, and each thread then reads a slot
// that another thread filled. With 32 threads that seems to need no barrier. With 64 it goes wrong.
//
// minimal.cu, beside this file, is the same mistake in plain CUDA. Start there, and read both
// beside docs/lessons/barriers.md.

#include "gold.hpp"
#include "harness/harness.hpp"
#include "sums.cuh"

using namespace atomlab;

// In each of these, thread t fills slot t of the tile, and adds up what it finds in the mirror
// slot, which is as far from the tile's end as its own is from the start.

// The mistake. The thread that fills the mirror slot may not have got there yet.
__global__ void no_barrier(const int* items, int tiles, int* sums) {
  __shared__ int tile[1024];
  const unsigned me = threadIdx.x, mirror = blockDim.x - 1 - me;
  int sum = 0;
  for (int n = 0; n < tiles; ++n) {
    tile[me] = items[n * blockDim.x + me];
    sum += tile[mirror];
  }
  sums[blockIdx.x * blockDim.x + me] = sum;
}

// Half a fix. A quick thread can go round the loop, and refill its slot before it has been read.
__global__ void one_barrier(const int* items, int tiles, int* sums) {
  __shared__ int tile[1024];
  const unsigned me = threadIdx.x, mirror = blockDim.x - 1 - me;
  int sum = 0;
  for (int n = 0; n < tiles; ++n) {
    tile[me] = items[n * blockDim.x + me];
    __syncthreads();
    sum += tile[mirror];
  }
  sums[blockIdx.x * blockDim.x + me] = sum;
}

// The fix.
__global__ void two_barriers(const int* items, int tiles, int* sums) {
  __shared__ int tile[1024];
  const unsigned me = threadIdx.x, mirror = blockDim.x - 1 - me;
  int sum = 0;
  for (int n = 0; n < tiles; ++n) {
    tile[me] = items[n * blockDim.x + me];
    __syncthreads();  // every slot is filled before any is read
    sum += tile[mirror];
    __syncthreads();  // every slot is read before any is filled again
  }
  sums[blockIdx.x * blockDim.x + me] = sum;
}

// The wrong tool. An atomic makes one access whole, but it makes no thread wait for another.
__global__ void atomics(const int* items, int tiles, int* sums) {
  __shared__ int tile[1024];
  const unsigned me = threadIdx.x, mirror = blockDim.x - 1 - me;
  int sum = 0;
  for (int n = 0; n < tiles; ++n) {
    atomicExch(&tile[me], items[n * blockDim.x + me]);
    sum += atomicAdd(&tile[mirror], 0);
  }
  sums[blockIdx.x * blockDim.x + me] = sum;
}

// The host side: allocate, launch, and hand the results to the gold model in gold.hpp.

template <void kernel(const int*, int, int*)>
Outcome run_tiles(const Run& run) {
  const DeviceBuffer items("items", gold::tiled_items(run));
  const DeviceBuffer<int> sums("sums", run.total_threads());
  kernel<<<run.blocks, run.threads>>>(items, run.get("tiles"), sums);
  finish_launch();
  return gold::judge_mirror_sums(run, sums.to_host());
}

// The second half of the lesson. Its kernels are in sums.cuh.
template <void kernel(const int*, unsigned, int*)>
Outcome run_sum(const Run& run) {
  const std::vector<int> values = gold::items_to_sum(run);
  const DeviceBuffer items("items", values);
  const DeviceValue total("total", 0);
  kernel<<<run.blocks, run.threads>>>(items, values.size(), total);
  finish_launch();
  return gold::judge_total(run, total.to_host());
}

template <void kernel(const int*, unsigned, int*)>
Outcome run_warp_sum(const Run& run) {
  if (run.threads % 32 != 0)
    throw Skip{"it needs whole warps, so --threads must be a multiple of 32"};
  return run_sum<kernel>(run);
}

int main(int argc, char** argv) {
  const Numbers one_warp{{"threads", 32}};
  // clang-format off
  const Lesson lesson{
    .name = "barriers",
    .title = "My tiled kernel is right for one warp",
    .question = "Each thread of a block fills one slot of a tile in shared memory, and then reads "
                "another thread's slot. When must the threads wait for one another?",
    .expected = "No thread's sum is wrong. In the second half, the total is that of all the items.",
    .why = "The threads of a block run at their own speeds, even those of one warp. So a tile needs "
           "one barrier between filling it and reading it, and another before it is filled again. "
           "An atomic cannot stand in for a barrier, because it makes nobody wait.",
    .next = {"--variant no_barrier --threads 32 --schedule lockstep   # the bug hides",
             "--variant one_barrier --threads 2 --tiles 2 --explore   # every order"},
    .blocks = 1,
    .threads = 64,
    .parameters = {{.name = "tiles", .value = 3, .min = 1, .max = 64,
                    .help = "Tiles that each block goes through"},
                   {.name = "spare", .value = 5, .min = 0, .max = 31,
                    .help = "Threads at the end that have no item to add up"}},
    .variants = {
      {.name = "no_barrier", .kind = Kind::racy, .run = run_tiles<no_barrier>,
       .gold = gold::predict_mirror_sums, .summary = "fill a slot, and read another at once",
       .larger = {{"blocks", 64}, {"threads", 1024}}},
      {.name = "one_barrier", .kind = Kind::racy, .run = run_tiles<one_barrier>,
       .gold = gold::predict_mirror_sums, .summary = "__syncthreads() only after filling the tile",
       .larger = {{"blocks", 1024}, {"threads", 1024}, {"tiles", 64}}},
      {.name = "two_barriers", .kind = Kind::correct, .run = run_tiles<two_barriers>,
       .gold = gold::predict_mirror_sums,
       .summary = "the fix: __syncthreads() after filling, and after reading", .is_fix = true},
      {.name = "atomics", .kind = Kind::racy, .run = run_tiles<atomics>,
       .gold = gold::predict_mirror_sums, .summary = "atomics in place of the barriers",
       .larger = {{"blocks", 64}, {"threads", 1024}},
       .advice = "Use plain accesses, with __syncthreads() after filling the tile and after "
                 "reading it."},
      {.name = "early_return", .kind = Kind::racy, .run = run_sum<early_return>,
       .gold = gold::predict_total, .summary = "a block's sum, in which spare threads leave early",
       .advice = "Keep the spare threads, and let each put a 0 in its slot."},
      {.name = "block_sum", .kind = Kind::correct, .run = run_sum<block_sum>,
       .gold = gold::predict_total, .summary = "the fix: spare threads stay, and add 0"},
      {.name = "no_syncwarp", .kind = Kind::racy, .run = run_warp_sum<sum_by_warp<false>>,
       .gold = gold::predict_total, .summary = "a warp's sum in shared memory, with no barrier",
       .defaults = one_warp},
      {.name = "syncwarp", .kind = Kind::correct, .run = run_warp_sum<sum_by_warp<true>>,
       .gold = gold::predict_total, .summary = "the fix: __syncwarp() between the steps",
       .defaults = one_warp},
      {.name = "absent_lanes", .kind = Kind::racy, .run = run_warp_sum<absent_lanes>,
       .gold = gold::predict_total, .summary = "shuffles that read lanes which have left",
       .defaults = one_warp},
      {.name = "shuffles", .kind = Kind::correct, .run = run_warp_sum<shuffles>,
       .gold = gold::predict_total, .summary = "the fix: every lane of the mask takes part",
       .defaults = one_warp}}};
  // clang-format on
  return run_lesson(lesson, argc, argv);
}
