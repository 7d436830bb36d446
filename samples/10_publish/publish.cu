// "The flag is up, but the data is not there"
//
// One block writes some data, the payload, and then raises a flag with an atomic. Another block
// sees the flag and reads the payload. An atomic protects its own variable and nothing else, so
// that read may be stale: it may get the payload's old value.
//
// minimal.cu, beside this file, is the same mistake in plain CUDA. Start there, and read both
// beside docs/lessons/publish.md. So that no GPU hangs, a reader gives up after max_tries.

#include <cuda/atomic>

#include "gold.hpp"
#include "harness/cooperative.hpp"
#include "harness/harness.hpp"
#include "last_block.cuh"
#include "litmus.cuh"

using namespace atomlab;
using Atomic = cuda::atomic_ref<int, cuda::thread_scope_device>;
using BlockAtomic = cuda::atomic_ref<int, cuda::thread_scope_block>;

struct Message {
  int* payload;
  int* flag;
  int* received;  // what each reader got; -1 if it gave up
  int max_tries;
};

// The mistake. atomicExch, atomicAdd and their kin are relaxed: they order no other access. The
// flag may overtake the payload, and the reader may use a copy of the payload from before the flag.
__device__ void raise_relaxed(int* flag) { atomicExch(flag, 1); }
__device__ bool check_relaxed(int* flag) { return atomicAdd(flag, 0) == 1; }

// The classic fix takes two fences: write, fence, raise; and then see, fence, read.
__device__ void raise_with_fences(int* flag) {
  __threadfence();
  atomicExch(flag, 1);
}
__device__ bool check_with_fences(int* flag) {
  if (atomicAdd(flag, 0) != 1) return false;
  __threadfence();
  return true;
}

// Today's way. An acquire load that sees a release store also sees all that came before the store.
__device__ void raise_release(int* flag) { Atomic(*flag).store(1, cuda::memory_order_release); }
__device__ bool check_acquire(int* flag) {
  return Atomic(*flag).load(cuda::memory_order_acquire) == 1;
}

// The right orders at the wrong scope. To a thread of another block these are not even atomic, so
// the flag races as well as the payload, and the reader may never see it.
__device__ void raise_block_scope(int* flag) {
  BlockAtomic(*flag).store(1, cuda::memory_order_release);
}
__device__ bool check_block_scope(int* flag) {
  return BlockAtomic(*flag).load(cuda::memory_order_acquire) == 1;
}

// Block 0 writes, and each other block reads. The template's arguments are one of the pairs above.
template <void raise(int*), bool is_up(int*)>
__global__ void send(Message message) {
  if (threadIdx.x != 0) return;
  if (blockIdx.x == 0) {
    *message.payload = 42;
    raise(message.flag);
  } else {
    bool up = false;
    for (int tries = 0; !up && tries < message.max_tries; ++tries) up = is_up(message.flag);
    message.received[blockIdx.x - 1] = up ? *message.payload : -1;
  }
}

// The host side: allocate, launch, and hand the results to the gold model in gold.hpp.

// The readers wait for block 0, so the launch is cooperative: all its blocks run at the same time.
Outcome run_send(const Run& run, Kind kind, void kernel(Message)) {
  if (run.blocks < 2) throw Skip{"it takes two blocks, a writer and a reader"};
  const DeviceValue payload("payload", 0), flag("flag", 0);
  const DeviceBuffer<int> received("received", run.blocks - 1);
  launch_cooperative(kernel, run.blocks, run.threads,
                     Message{payload, flag, received, run.get("max-tries")});
  return gold::judge_message(kind, received.to_host());
}

Outcome run_relaxed(const Run& run) {
  return run_send(run, Kind::racy, send<raise_relaxed, check_relaxed>);
}

Outcome run_fences(const Run& run) {
  return run_send(run, Kind::correct, send<raise_with_fences, check_with_fences>);
}

Outcome run_release_acquire(const Run& run) {
  return run_send(run, Kind::correct, send<raise_release, check_acquire>);
}

Outcome run_block_scope(const Run& run) {
  return run_send(run, Kind::racy, send<raise_block_scope, check_block_scope>);
}

// The kernels of the other variants are in last_block.cuh and litmus.cuh.

Outcome run_last_block_one_fence(const Run& run) {
  return run_sum(run, Kind::racy, sum_in_one_launch</*reader_fence=*/false>);
}

Outcome run_last_block(const Run& run) {
  return run_sum(run, Kind::correct, sum_in_one_launch</*reader_fence=*/true>);
}

Outcome run_litmus(const Run& run) {
  return litmus::hunt(
      run, Kind::racy,
      litmus::pass_messages<cuda::memory_order_relaxed, cuda::memory_order_relaxed>);
}

Outcome run_litmus_control(const Run& run) {
  return litmus::hunt(
      run, Kind::correct,
      litmus::pass_messages<cuda::memory_order_release, cuda::memory_order_acquire>);
}

int main(int argc, char** argv) {
  const Numbers many{{"blocks", 128}};
  const Numbers many_pairs{{"blocks", 96}, {"threads", 256}};
  // clang-format off
  const Lesson lesson{
    .name = "publish",
    .title = "The flag is up, but the data is not there",
    .question = "One block writes some data, and then sets a flag to 1 with an atomic. Does "
                "another block that sees the 1 also see the data?",
    .expected = "No read is stale, which means that none gets the data's old value. The last_block "
                "variants hand over partial sums, and their sum should be the CPU's.",
    .why = "An atomic protects only its own variable. To keep the data in order with the flag, the "
           "writer and the reader each need a fence, such as __threadfence(), or an atomic that "
           "orders (release and acquire). On the simulator, --memory weak lets a read be stale "
           "where CUDA allows that.",
    .next = {"--variant relaxed --blocks 2 --trace   # watch a read go stale",
             "--variant litmus --repeat 10   # on a GPU: how often is a read stale?"},
    .blocks = 4,
    .threads = 32,
    .parameters = {{.name = "max-tries", .value = 100'000, .min = 1, .max = 100'000,
                    .help = "Looks at a flag before a reader gives up"}},
    .variants = {
      {.name = "relaxed", .kind = Kind::racy, .run = run_relaxed, .gold = gold::predict_message,
       .summary = "an atomic flag, and nothing to keep the data in order with it",
       .larger = many},
      {.name = "fences", .kind = Kind::correct, .run = run_fences, .gold = gold::predict_message,
       .summary = "the classic fix: __threadfence() in the writer and in the reader"},
      {.name = "release_acquire", .kind = Kind::correct, .run = run_release_acquire,
       .gold = gold::predict_message,
       .summary = "the fix: atomics that order the data too (release and acquire)",
       .is_fix = true},
      {.name = "block_scope", .kind = Kind::racy, .run = run_block_scope,
       .gold = gold::predict_message,
       .summary = "atomics meant for one block, used between blocks",
       .larger = many,
       .advice = "Keep the release and the acquire, and give both cuda::thread_scope_device."},
      {.name = "last_block_one_fence", .kind = Kind::racy, .run = run_last_block_one_fence,
       .gold = gold::predict_sum,
       .summary = "a sum in last_block.cuh, where only the writers fence",
       .larger = {{"blocks", 4096}, {"threads", 256}},
       .advice = "The reader needs a fence too. Call __threadfence() in the last block, after the "
                 "atomicAdd and before it reads the partial sums."},
      {.name = "last_block", .kind = Kind::correct, .run = run_last_block,
       .gold = gold::predict_sum,
       .summary = "the fix: the last block, which reads the partial sums, fences too"},
      {.name = "litmus", .kind = Kind::racy, .run = run_litmus, .gold = gold::predict_message,
       .summary = "litmus.cuh hunts for stale reads; at most 4 reads if simulated",
       .defaults = many_pairs},
      {.name = "litmus_control", .kind = Kind::correct, .run = run_litmus_control,
       .gold = gold::predict_message,
       .summary = "the same hunt with release and acquire: no stale payload",
       .defaults = many_pairs}}};
  // clang-format on
  return run_lesson(lesson, argc, argv);
}
