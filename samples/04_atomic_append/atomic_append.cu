// "Threads overwrite the same index"
//
// 500 threads each append an item to one of three lists, at the index that atomicAdd returns. The
// three counts should add up to 500. A programmer who got 489, or 465, asked a forum why atomicAdd
// repeats indices. It does not: the append was the one part that was right.
//
// minimal.cu, beside this file, shows the first cause in plain CUDA. Start there, and read both
// beside docs/lessons/atomic_append.md.

#include "lists.cuh"

using namespace atomlab;

// atomicAdd gives each thread an index of its own, so no two threads write one slot. CUDA does not
// say which thread gets which, so the items land in no fixed order.
__device__ unsigned push(Lists lists, int list, unsigned item) {
  const unsigned index = atomicAdd(&lists.counts[list], 1);
  // The count goes on rising when the list is full, which tells the host how much was dropped.
  if (index < lists.capacity) lists.items[list][index] = item;
  return index;
}

// Each thread's item is its own number, i.
__device__ void append(Lists lists) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  switch (i % lists.kinds) {
    case 0: push(lists, 0, i); break;
    case 1: push(lists, 1, i); break;
    case 2: push(lists, 2, i); break;
    default: break;  // Cause 4, and no race: an item that matches no case is silently lost.
  }
}

// Cause 1. Threads do not start together. One that starts late zeroes the counts after others have
// added to them, and then indices really are handed out twice.
__device__ void zero_counts(Lists lists) {
  for (int k = 0; k < 3; ++k) lists.counts[k] = 0;
}

// Cause 2. Threads do not end together either. One can load a count, fall behind while others add
// to it, and then store its old value over their newer copy.
__device__ void copy_counts(Lists lists) {
  for (int k = 0; k < 3; ++k) lists.copies[k] = lists.counts[k];
}

// The kernel from the forum question has both mistakes. The kernels after it have one each.
__global__ void forum(Lists lists) {
  zero_counts(lists);
  append(lists);
  copy_counts(lists);
}

__global__ void zero_in_kernel(Lists lists) {
  zero_counts(lists);
  append(lists);
}

// __syncthreads() makes the threads of one block wait for one another. It does not hold back other
// blocks, so each block still zeroes the counts whenever it happens to start.
__global__ void zero_then_sync(Lists lists) {
  if (threadIdx.x == 0) zero_counts(lists);
  __syncthreads();
  append(lists);
}

__global__ void copy_in_kernel(Lists lists) {
  append(lists);
  copy_counts(lists);
}

// Cause 3, an attempt to repair cause 2. The test and the store are two steps, and another thread
// can store a larger count between them.
__global__ void copy_if_greater(Lists lists) {
  append(lists);
  for (int k = 0; k < 3; ++k) {
    if (lists.counts[k] > lists.copies[k]) lists.copies[k] = lists.counts[k];
  }
}

// The fix: only append. The host zeroes the counts before any thread has started, and reads them
// after every thread has ended.
__global__ void append_only(Lists lists) { append(lists); }

// An earlier kernel can do the zeroing too: an ordinary launch waits for the kernel before it.
__global__ void zero_first(Lists lists) { zero_counts(lists); }

// If the kernel must write the copies, let each thread offer the count that it knows of: its own
// index plus 1. atomicMax keeps the larger value. It is cause 3's test and store, as one step.
__global__ void atomic_max(Lists lists) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned list = i % lists.kinds;
  if (list < 3) atomicMax(&lists.copies[list], push(lists, list, i) + 1);
}

// The host side: one function for each kernel. launch(), in lists.cuh, allocates, zeroes the
// counts, runs the kernel, and hands the results to the gold model in gold.hpp. Its last argument
// tells gold whether to report the counts or the copies, and whether a race can spoil them.

using enum gold::Checks;

Outcome run_forum(const Run& run) { return launch(forum, run, racy_counts_and_copies); }
Outcome run_zero_in_kernel(const Run& run) { return launch(zero_in_kernel, run, racy_counts); }
Outcome run_zero_then_sync(const Run& run) { return launch(zero_then_sync, run, racy_counts); }
Outcome run_copy_in_kernel(const Run& run) { return launch(copy_in_kernel, run, racy_copies); }
Outcome run_copy_if_greater(const Run& run) { return launch(copy_if_greater, run, racy_copies); }
Outcome run_append_only(const Run& run) { return launch(append_only, run, exact_counts); }

Outcome run_atomic_max(const Run& run) {
  const Buffers gpu{run, 999};  // the counts start wrong, so that zero_first has work to do
  zero_first<<<1, 1>>>(gpu.lists);
  atomic_max<<<run.blocks, run.threads>>>(gpu.lists);
  return gpu.judge(exact_copies);
}

int main(int argc, char** argv) {
  const Numbers many{{"blocks", 4096}, {"threads", 256}};
  const char* only_append =
      "Let the kernel only append. Zero the counts before the launch, and read them after it.";
  const char* zero_before =
      "Zero the counts before the launch, with cudaMemset or in an earlier kernel.";
  const char* read_after =
      "Read the counts after the kernel has ended. If the kernel must report them, let each thread "
      "call atomicMax(&copy, index + 1) with the index that atomicAdd gave it.";
  // clang-format off
  const Lesson lesson{
    .name = "atomic_append",
    .title = "Threads overwrite the same index",
    .question = "Each thread adds an item to one of three lists. It takes the next free index of "
                "that list with atomicAdd(&count, 1).",
    .expected = "The total of the three counts is the number of threads: 500 for 2 blocks of 250.",
    .why = "The append is right. But threads neither start nor end together, so a kernel that "
           "zeroes or copies the counts does so while other threads are adding to them. Zero the "
           "counts before the launch, and read them after it.",
    .next = {"--variant copy_in_kernel --repeat 500   # one right run proves nothing",
             "--variant list_full --capacity 160      # how many items are dropped?"},
    .blocks = 2,
    .threads = 250,
    .parameters = {
      {.name = "capacity", .value = 1 << 24, .min = 0, .max = 1 << 24,
       .help = "Slots in each list"},
      {.name = "kinds", .value = 3, .min = 1, .max = 8,
       .help = "Kinds of item; the switch knows three"}},
    .variants = {
      {.name = "forum", .kind = Kind::racy, .run = run_forum, .gold = gold::predict,
       .summary = "the kernel zeroes the counts, appends, and copies the counts out",
       .larger = many, .advice = only_append},
      {.name = "zero_in_kernel", .kind = Kind::racy, .run = run_zero_in_kernel,
       .gold = gold::predict, .summary = "cause 1: zeroing the counts inside the kernel",
       .larger = many, .advice = zero_before},
      {.name = "zero_then_sync", .kind = Kind::racy, .run = run_zero_then_sync,
       .gold = gold::predict, .summary = "cause 1 again: __syncthreads() holds back only one block",
       .larger = many, .advice = zero_before},
      {.name = "copy_in_kernel", .kind = Kind::racy, .run = run_copy_in_kernel,
       .gold = gold::predict,
       .summary = "cause 2: copying the counts while other threads still add",
       .larger = many, .advice = read_after},
      {.name = "copy_if_greater", .kind = Kind::racy, .run = run_copy_if_greater,
       .gold = gold::predict, .summary = "cause 3: if (count > copy) copy = count is two steps",
       .larger = many, .advice = read_after},
      {.name = "no_case", .kind = Kind::correct, .run = run_append_only, .gold = gold::predict,
       .summary = "cause 4: a switch with three cases loses any fourth kind of item",
       .defaults = {{"kinds", 4}}},
      {.name = "read_after", .kind = Kind::correct, .run = run_append_only, .gold = gold::predict,
       .summary = "the fix: zero the counts before the launch, and read them after it",
       .is_fix = true},
      {.name = "atomic_max", .kind = Kind::correct, .run = run_atomic_max, .gold = gold::predict,
       .summary = "the fix on the GPU alone: an earlier kernel zeroes, atomicMax copies"},
      {.name = "list_full", .kind = Kind::correct, .run = run_append_only, .gold = gold::predict,
       .summary = "a full list drops items on purpose, and its count says how many",
       .defaults = {{"capacity", 100}}}}};
  // clang-format on
  return run_lesson(lesson, argc, argv);
}
