// "The other threads never see the update"
//
// Thread 0, the writer, raises a counter from 0 to 2000. The other threads, the readers, loop until
// it reaches the goal, 1000. They never see it get there. So that no GPU hangs, a reader gives up
// after max_tries. Each block has its own counter, and the last kernel shows why.
//
// minimal.cu, beside this file, is the same lesson in plain CUDA. Start there, and read both beside
// docs/lessons/spin_wait.md.

#include <cuda/atomic>

#include "job.cuh"

using namespace atomlab;

// The writer is not at fault: every step is an atomic. atomicCAS stores step + 1 if the counter
// holds step, which here it always does, so each call adds 1. Lesson 5 teaches atomicCAS.
__device__ void count_up(int* counter, int from, int to) {
  for (int step = from; step < to; ++step) atomicCAS(counter, step, step + 1);
}

__device__ void report(Job job, int value) {
  job.seen[blockIdx.x * blockDim.x + threadIdx.x] = min(value, job.goal);
}

// The mistake. *counter is a plain read, so the compiler may assume that no other thread writes the
// counter. Then one load is as good as a million, and so it loads only once.
__global__ void forum(Job job) {
  int* counter = &job.counters[blockIdx.x];
  if (threadIdx.x == 0) return count_up(counter, 0, 2 * job.goal);
  int value = 0;
  for (int tries = 0; value < job.goal && tries < job.max_tries; ++tries) value = *counter;
  report(job, value);
}

// The same with no limit on the tries. It might never end, so it runs only on the simulator.
__global__ void unbounded(Job job) {
  int* counter = &job.counters[blockIdx.x];
  if (threadIdx.x == 0) return count_up(counter, 0, 2 * job.goal);
  while (*counter < job.goal) {
  }
  report(job, job.goal);
}

// Old advice: volatile makes the compiler load on every try, which works in practice. But volatile
// is not atomic in CUDA C++, so this is still a data race.
__global__ void volatile_read(Job job) {
  int* counter = &job.counters[blockIdx.x];
  if (threadIdx.x == 0) return count_up(counter, 0, 2 * job.goal);
  volatile int* watched = counter;
  int value = 0;
  for (int tries = 0; value < job.goal && tries < job.max_tries; ++tries) value = *watched;
  report(job, value);
}

// Also old advice, and correct: adding 0 returns the counter's value. But it writes in order to
// read, so the readers queue up at the counter with the writer.
__global__ void add_zero(Job job) {
  int* counter = &job.counters[blockIdx.x];
  if (threadIdx.x == 0) return count_up(counter, 0, 2 * job.goal);
  int value = 0;
  for (int tries = 0; value < job.goal && tries < job.max_tries; ++tries) {
    value = atomicAdd(counter, 0);
  }
  report(job, value);
}

// Atomic(x) gives atomic access to an ordinary int x, which any threads of this GPU may share.
using Atomic = cuda::atomic_ref<int, cuda::thread_scope_device>;

// The fix: an atomic load. "Relaxed" promises nothing about other variables, and none matter here.
// Readers 1 to 31 wait for a thread of their own warp. That needs compute capability 7.0: on older
// GPUs, their loop can keep the writer from ever running.
__global__ void atomic_load(Job job) {
  int* counter = &job.counters[blockIdx.x];
  if (threadIdx.x == 0) return count_up(counter, 0, 2 * job.goal);
  int value = 0;
  for (int tries = 0; value < job.goal && tries < job.max_tries; ++tries) {
    value = Atomic(*counter).load(cuda::memory_order_relaxed);
  }
  report(job, value);
}

// Here reaching the goal means "the payload is ready", so relaxed is not enough. The writer stores
// the goal with "release", and the readers load with "acquire". A reader that sees that store, or
// an atomic update that follows it, also sees all that the writer wrote before the store.
__global__ void release_acquire(Job job, int* payloads, int* received) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  int* counter = &job.counters[blockIdx.x];
  if (threadIdx.x == 0) {
    count_up(counter, 0, job.goal - 1);
    payloads[blockIdx.x] = 42 + blockIdx.x;
    Atomic(*counter).store(job.goal, cuda::memory_order_release);
    count_up(counter, job.goal, 2 * job.goal);
  } else {
    int value = 0;
    for (int tries = 0; value < job.goal && tries < job.max_tries; ++tries) {
      value = Atomic(*counter).load(cuda::memory_order_acquire);
    }
    report(job, value);
    if (value >= job.goal) received[i] = payloads[blockIdx.x];  // plain, and no race
  }
}

// The right load does not make every wait right. Here thread 0 of each block waits for the last
// block. A GPU has room for only so many blocks, so that one might not start until the others end.
__global__ void other_block(Job job) {
  if (threadIdx.x != 0) return;
  if (blockIdx.x != gridDim.x - 1) {
    int value = 0;
    for (int tries = 0; value < job.goal && tries < job.max_tries; ++tries) {
      value = Atomic(job.counters[0]).load(cuda::memory_order_relaxed);
    }
    job.seen[blockIdx.x] = min(value, job.goal);
  } else {
    count_up(job.counters, 0, 2 * job.goal);
  }
}

// The host side: one function for each variant. launch(), in job.cuh, allocates, runs the kernel
// and copies the results back. The gold model in gold.hpp judges them.

Outcome run_forum(const Run& run) { return gold::judge_racy(run, launch(forum, run)); }
Outcome run_volatile_read(const Run& run) {
  return gold::judge_racy(run, launch(volatile_read, run));
}
Outcome run_add_zero(const Run& run) { return gold::judge(run, launch(add_zero, run)); }
Outcome run_atomic_load(const Run& run) { return gold::judge(run, launch(atomic_load, run)); }

Outcome run_unbounded(const Run& run) {
  if (!simulated()) throw Skip{"it could hang a GPU; use --backend sim"};
  return gold::judge_racy(run, launch(unbounded, run));
}

Outcome run_release_acquire(const Run& run) {
  const Buffers gpu{run};
  const DeviceBuffer<int> payloads("payloads", run.blocks);
  const DeviceBuffer<int> received("received", run.total_threads());
  release_acquire<<<run.blocks, run.threads>>>(gpu.job, payloads, received);
  const gold::Results results = gpu.results();
  return gold::judge_release_acquire(run, results, received.to_host());
}

Outcome run_other_block(const Run& run) {
  if (run.blocks * run.number("max-tries") > 100'000'000)
    throw Skip{"that many tries could take minutes"};
  return gold::judge_other_block(run, launch(other_block, run));
}

int main(int argc, char** argv) {
  const char* load_atomically =
      "The writer uses an atomic, so the readers must too: read with cuda::atomic_ref::load.";
  // clang-format off
  const Lesson lesson{
    .name = "spin_wait",
    .title = "The other threads never see the update",
    .question = "One thread, the writer, raises a counter with atomics. The others, the readers, "
                "read it in a loop until it reaches a goal, such as 1000.",
    .expected = "Every reader sees the goal before it runs out of tries and gives up. The writer "
                "goes on to twice the goal.",
    .why = "The compiler may assume that no other thread changes what a plain read reads, so it "
           "loads the counter only once. Wait with an atomic read: cuda::atomic_ref::load.",
    .next = {"--variant atomic_load --max-tries 10   # a correct reader may give up",
             "--variant forum --trace-warp 1         # count the readers' loads"},
    .threads = 64,
    .parameters = {
      {.name = "goal", .value = 1000, .min = 1, .max = 10'000,
       .help = "What the readers wait for; thread 0 counts to twice it"},
      {.name = "max-tries", .value = 2'000'000, .min = 1, .max = 2'000'000,
       .help = "Reads before a reader gives up"}},
    .variants = {
      {.name = "forum", .kind = Kind::racy, .run = run_forum, .gold = gold::predict,
       .summary = "a plain read in the loop, as in the forum question", .advice = load_atomically},
      {.name = "unbounded", .kind = Kind::racy, .run = run_unbounded, .gold = gold::predict,
       .summary = "the same, never giving up", .advice = load_atomically},
      {.name = "volatile_read", .kind = Kind::racy, .run = run_volatile_read, .gold = gold::predict,
       .summary = "volatile forces a load on each try, but is not atomic",
       .advice = load_atomically},
      {.name = "add_zero", .kind = Kind::correct, .run = run_add_zero, .gold = gold::predict,
       .summary = "atomicAdd(counter, 0) is an atomic read, but it also writes"},
      {.name = "atomic_load", .kind = Kind::correct, .run = run_atomic_load, .gold = gold::predict,
       .summary = "the fix: an atomic read, with cuda::atomic_ref::load", .is_fix = true},
      {.name = "release_acquire", .kind = Kind::correct, .run = run_release_acquire,
       .gold = gold::predict, .summary = "the fix when the counter says that other data is ready"},
      {.name = "other_block", .kind = Kind::racy, .run = run_other_block, .gold = gold::predict,
       .summary = "an atomic read, but the writer's block might not have started",
       .defaults = {{"blocks", 4}, {"threads", 1}, {"goal", 10}, {"max-tries", 5000}},
       .larger = {{"blocks", 2048}, {"threads", 1024}},
       .advice = "Do not wait for another block, which might not start until this one ends. Let "
                 "one kernel write, and launch a second kernel to read."}}};
  // clang-format on
  return run_lesson(lesson, argc, argv);
}
