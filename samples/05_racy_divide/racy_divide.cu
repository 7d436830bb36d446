// "Four threads halve 16 and all get 8"
//
// From a forum. Four threads each run *x = *x / 2 and then store *x in a slot of their own. Its
// author expected 8, 4, 2 and 1, in some order. Every slot held 8.
//
// Start with minimal.cu, the same lesson in plain CUDA, and read docs/lessons/racy_divide.md.

#include <climits>
#include <cuda/atomic>

#include "gold.hpp"
#include "harness/harness.hpp"

using namespace atomlab;

// The kernel from the forum.
__global__ void forum(int* x, int divisor, int* results) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;

  // A lost update: the statement is a load, a divide and a store. The threads of a warp usually
  // take each step together, so all four load 16 before any stores 8. It is a data race.
  *x = *x / divisor;

  // The compiler assumes that there is no race, and reuses the quotient instead of loading again.
  results[i] = *x;
}

// Reads *x atomically. minimal.cu does that with atomicAdd(x, 0). This is the modern form, which
// writes nothing. The spin_wait lesson introduces it.
__device__ int atomic_read(int* x) {
  return cuda::atomic_ref<int, cuda::thread_scope_device>(*x).load(cuda::memory_order_relaxed);
}

// There is no atomicDiv or atomicMul, but compare-and-swap (CAS) builds any update.
// atomicCAS(x, old, next) stores next only if *x still equals old, and returns what it found. So
// work out the quotient privately, offer it, and try again if *x has changed: a "CAS loop". The
// loop ends, because a try fails only when another thread has succeeded.
__device__ int atomic_divide(int* x, int divisor) {
  int old = atomic_read(x);  // other threads are writing *x, so a plain read would be a race
  while (true) {
    const int found = atomicCAS(x, old, old / divisor);
    if (found == old) return old;  // stored; like every atomic, return the value that it replaced
    old = found;                   // another thread got in first: start again from its value
  }
}

// Half a fix. No division is lost now, but by the time of the last line other threads may have
// divided again, and the plain read races with them.
__global__ void cas_then_read(int* x, int divisor, int* results) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  atomic_divide(x, divisor);
  results[i] = *x;
}

// The fix. A thread's own result follows from the value that its own division replaced.
__global__ void cas(int* x, int divisor, int* replaced, int* results) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const int old = atomic_divide(x, divisor);
  replaced[i] = old;  // only so that the gold model can check every thread's turn
  results[i] = old / divisor;
}

// The rest of the kernel code is about speed, and can wait for a second reading.

__device__ int divide_repeatedly(int value, int divisor, int times) {
  for (int n = 0; n < times; ++n) value /= divisor;
  return value;
}

// The same loop as atomic_divide. Only the new value differs.
__device__ int atomic_divide_repeatedly(int* x, int divisor, int times) {
  int old = atomic_read(x);
  while (true) {
    const int found = atomicCAS(x, old, divide_repeatedly(old, divisor, times));
    if (found == old) return old;
    old = found;
  }
}

// A CAS loop on one address is slow when the value keeps changing: each success sends every other
// waiting thread round again. So let one lane do its whole warp's divisions in a single update.
__global__ void cas_per_warp(int* x, int divisor, int* replaced, int* results) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = threadIdx.x % 32;
  const int lanes = min(32, blockDim.x - (threadIdx.x - lane));  // the last warp may be partial

  int old = 0;
  if (lane == 0) old = atomic_divide_repeatedly(x, divisor, lanes);

  // A shuffle copies a variable between lanes: here, lane 0's `old` to all. Its first argument has
  // a bit set for each lane that takes part.
  old = __shfl_sync(0xffffffffU >> (32 - lanes), old, 0);

  // It is as if the lanes had gone one after another, so each can work out its own turn.
  replaced[i] = divide_repeatedly(old, divisor, lane);
  results[i] = replaced[i] / divisor;
}

// The host side. launch() allocates, runs the kernel that it is given, and copies the results back.
// The gold model in gold.hpp judges them.

gold::Results launch(void (*kernel)(int*, int, int*), const Run& run) {
  const DeviceValue x("x", run.get("start"));
  const DeviceBuffer<int> results("results", run.total_threads());
  kernel<<<run.blocks, run.threads>>>(x, run.get("divisor"), results);
  finish_launch();
  return {x.to_host(), results.to_host()};
}

// The same, for a kernel that also reports the values that it replaced.
gold::Results launch(void (*kernel)(int*, int, int*, int*), const Run& run) {
  const DeviceValue x("x", run.get("start"));
  const DeviceBuffer<int> replaced("replaced", run.total_threads());
  const DeviceBuffer<int> results("results", run.total_threads());
  kernel<<<run.blocks, run.threads>>>(x, run.get("divisor"), replaced, results);
  finish_launch();
  return {x.to_host(), results.to_host(), replaced.to_host()};
}

Outcome run_forum(const Run& run) { return gold::judge_racy(run, launch(forum, run)); }
Outcome run_cas(const Run& run) { return gold::judge(run, launch(cas, run)); }
Outcome run_cas_per_warp(const Run& run) { return gold::judge(run, launch(cas_per_warp, run)); }
Outcome run_cas_then_read(const Run& run) {
  return gold::judge_cas_then_read(run, launch(cas_then_read, run));
}

int main(int argc, char** argv) {
  // clang-format off
  const Lesson lesson{
    .name = "racy_divide",
    .title = "Four threads halve 16 and all get 8",
    .question = "x is 16. Four threads each run *x = *x / 2, and store *x in their own slot.",
    .expected = "x ends at 1, and the results are 8, 4, 2 and 1, in some order.",
    .why = "*x = *x / 2 is a load, a divide and a store, so all four can load 16 before any "
           "stores. CUDA has no atomic divide. Build one from atomicCAS (compare-and-swap), which "
           "stores only if x has not changed, and take each result from what it returns.",
    .next = {"--variant cas --threads 2 --trace   # watch a thread try again",
             "--variant cas --start -1000 --divisor 3   # predict the results first"},
    .threads = 4,
    .parameters = {
      {.name = "start", .value = 16, .min = INT_MIN, .max = INT_MAX,
       .help = "The first value of x"},
      {.name = "divisor", .value = 2, .min = 1, .max = INT_MAX,
       .help = "What each thread divides by"}},
    .variants = {
      {.name = "forum", .kind = Kind::racy, .run = run_forum, .gold = gold::predict,
       .summary = "*x = *x / 2",
       .advice = "CUDA has no atomic divide, so build one: store the quotient with atomicCAS, "
                 "which stores only if x has not changed, and try again if it has."},
      {.name = "cas_then_read", .kind = Kind::racy, .run = run_cas_then_read, .gold = gold::predict,
       .summary = "an atomic divide, but the result comes from a plain read of x",
       .larger = {{"start", 1 << 30}, {"blocks", 30}, {"threads", 1}},
       .advice = "Do not read x again. Work out this thread's result from the value that its own "
                 "division replaced, which atomic_divide returns."},
      {.name = "cas", .kind = Kind::correct, .run = run_cas, .gold = gold::predict,
       .summary = "the fix: an atomic divide built from atomicCAS, and what it returns",
       .is_fix = true},
      {.name = "cas_per_warp", .kind = Kind::correct, .run = run_cas_per_warp,
       .gold = gold::predict,
       .summary = "the same with fewer atomics: one thread in 32 divides for the others"}}};
  // clang-format on
  return run_lesson(lesson, argc, argv);
}
