// "The lock is held, and an update is still lost"
//
// Each block makes one deposit into an account, whose count and sum must change together. A lock
// made of atomicCAS lets in one block at a time. Why is that not enough?
//
// minimal.cu, beside this file, is the same mistake in plain CUDA. Start there, and read both
// beside docs/lessons/locks.md. So that no GPU hangs, a waiting thread gives up after max_tries.

#include <cuda/atomic>
#include <cuda/semaphore>

#include "gold.hpp"
#include "grid_barrier.cuh"
#include "harness/harness.hpp"
#include "two_locks.cuh"

using namespace atomlab;
using Atomic = cuda::atomic_ref<int, cuda::thread_scope_device>;

struct Bank {
  int* lock;  // 0 is free, 1 is held
  int* count;
  int* sum;
  unsigned long long* both;  // the two in one word, for one_atomic
  int* count_found;          // what each block found in the account; -1 if it gave up
  int* sum_found;
  int max_tries;
};

// The mistake. This does keep the others out. But the atomics are relaxed, so nothing says that the
// next holder sees what the last one wrote: a lock is also a flag that publishes the account.
__device__ bool take_relaxed(int* lock) { return atomicCAS(lock, 0, 1) == 0; }
__device__ void free_relaxed(int* lock) { atomicExch(lock, 0); }

// The classic fix: a fence after taking the lock, and another before freeing it.
__device__ bool take_fenced(int* lock) {
  if (atomicCAS(lock, 0, 1) != 0) return false;
  __threadfence();
  return true;
}
__device__ void free_fenced(int* lock) {
  __threadfence();
  atomicExch(lock, 0);
}

// The same with memory orders, which take their names from locks. A failed try needs no order.
__device__ bool take_ordered(int* lock) {
  int expected = 0;
  return Atomic(*lock).compare_exchange_strong(expected, 1, cuda::memory_order_acquire,
                                               cuda::memory_order_relaxed);
}
__device__ void free_ordered(int* lock) { Atomic(*lock).store(0, cuda::memory_order_release); }

// The library's lock has the orders built in. It starts at 1, which here means free. acquire()
// would wait without limit, so this uses try_acquire().
__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore{1};
__device__ bool take_semaphore(int*) { return semaphore.try_acquire(); }
__device__ void free_semaphore(int*) { semaphore.release(); }

// One thread of each block takes the lock, with one of the pairs of functions above. Waiting for
// the holder is safe in any launch, because a block that holds the lock has already started.
template <bool take(int*), void give_back(int*)>
__global__ void deposit(Bank bank) {
  if (threadIdx.x != 0) return;
  int count = -1, sum = -1;
  bool held = false;
  for (int tries = 0; !held && tries < bank.max_tries; ++tries) held = take(bank.lock);
  if (held) {
    count = *bank.count;
    sum = *bank.sum;
    *bank.count = count + 1;
    *bank.sum = sum + blockIdx.x + 1;
    give_back(bank.lock);
  }
  bank.count_found[blockIdx.x] = count;
  bank.sum_found[blockIdx.x] = sum;
}

// Often the best lock is none. The count and the sum fit in the halves of one 64-bit word, so one
// atomicAdd changes both, and returns both as they were. The sum must never carry into the count.
__global__ void one_atomic(Bank bank) {
  if (threadIdx.x != 0) return;
  const unsigned long long found = atomicAdd(bank.both, (1ULL << 32) + blockIdx.x + 1);
  bank.count_found[blockIdx.x] = int(found >> 32);
  bank.sum_found[blockIdx.x] = int(found);
}

// The host side: allocate, launch, and hand the results to the gold model in gold.hpp.

int bounded_tries(const Run& run) {
  if (run.blocks * run.number("max-tries") > 100'000'000) {
    throw Skip{"that many tries could take minutes; lower --max-tries"};
  }
  return run.get("max-tries");
}

Outcome run_deposits(const Run& run, Kind kind, void kernel(Bank)) {
  if (run.blocks > 65'535) throw Skip{"above 65,535 blocks the sum would overflow"};
  const DeviceValue lock("lock", 0), count("count", 0), sum("sum", 0);
  const DeviceValue both("both", 0ULL);
  const DeviceBuffer<int> counts("count_found", run.blocks), sums("sum_found", run.blocks);
  const bool packed = kernel == one_atomic;
  const int tries = packed ? 0 : bounded_tries(run);
  kernel<<<run.blocks, run.threads>>>(Bank{lock, count, sum, both, counts, sums, tries});
  finish_launch();
  return gold::judge_deposits(kind, counts.to_host(), sums.to_host(),
                              packed ? int(both.to_host() >> 32) : count.to_host(),
                              packed ? int(both.to_host()) : sum.to_host());
}

Outcome run_relaxed_lock(const Run& run) {
  return run_deposits(run, Kind::racy, deposit<take_relaxed, free_relaxed>);
}
Outcome run_fenced_lock(const Run& run) {
  return run_deposits(run, Kind::correct, deposit<take_fenced, free_fenced>);
}
Outcome run_ordered_lock(const Run& run) {
  return run_deposits(run, Kind::correct, deposit<take_ordered, free_ordered>);
}
Outcome run_semaphore(const Run& run) {
  return run_deposits(run, Kind::correct, deposit<take_semaphore, free_semaphore>);
}
Outcome run_one_atomic(const Run& run) { return run_deposits(run, Kind::correct, one_atomic); }

// The kernel of these two is in two_locks.cuh.
Outcome run_opposite_orders(const Run& run) {
  return run_transfers<false>(run, bounded_tries(run));
}
Outcome run_one_order(const Run& run) { return run_transfers<true>(run, bounded_tries(run)); }

// The last part of the lesson. Its kernels are in grid_barrier.cuh.
Outcome run_barrier(const Run& run) {
  return run_ring(run, Launch::ordinary, pass_round<hand_made_barrier>, bounded_tries(run));
}
Outcome run_barrier_cooperative(const Run& run) {
  return run_ring(run, Launch::cooperative, pass_round<hand_made_barrier>, bounded_tries(run));
}
Outcome run_grid_sync(const Run& run) {
  return run_ring(run, Launch::cooperative, pass_round<grid_sync>, bounded_tries(run));
}

int main(int argc, char** argv) {
  // clang-format off
  const Lesson lesson{
    .name = "locks",
    .title = "The lock is held, and an update is still lost",
    .question = "Each block deposits into one account, under a lock that lets in one block at a "
                "time. Is that enough? And can all blocks wait for one another, at a barrier?",
    .expected = "The account has one deposit for each block, and block b adds b + 1 to its sum. "
                "Every thread passes the barrier, and none then reads a wrong value.",
    .why = "A lock must also hand the data to its next holder, which takes fences, or acquire and "
           "release. Without them the next holder may read an old total, and undo a deposit. A "
           "barrier needs all blocks to run at once, and only a special launch, called "
           "cooperative, promises that.",
    .next = {"--variant relaxed_lock --blocks 1000 --repeat 20   # on a GPU",
             "--variant barrier_cooperative --blocks 512 --threads 1024   # refused"},
    .blocks = 8,
    .threads = 32,
    .parameters = {{.name = "max-tries", .value = 100'000, .min = 1, .max = 1'000'000,
                    .help = "Tries before a waiting thread gives up"}},
    .variants = {
      {.name = "relaxed_lock", .kind = Kind::racy, .run = run_relaxed_lock,
       .gold = gold::predict_deposits,
       .summary = "a lock made of atomicCAS and atomicExch alone", .larger = {{"blocks", 1000}}},
      {.name = "fenced_lock", .kind = Kind::correct, .run = run_fenced_lock,
       .gold = gold::predict_deposits,
       .summary = "the classic fix: __threadfence() after taking, before freeing"},
      {.name = "ordered_lock", .kind = Kind::correct, .run = run_ordered_lock,
       .gold = gold::predict_deposits,
       .summary = "the fix: acquire to take the lock, release to free it", .is_fix = true},
      {.name = "semaphore", .kind = Kind::correct, .run = run_semaphore,
       .gold = gold::predict_deposits, .summary = "the library's lock: cuda::binary_semaphore"},
      {.name = "one_atomic", .kind = Kind::correct, .run = run_one_atomic,
       .gold = gold::predict_deposits,
       .summary = "no lock: the count and the sum in one 64-bit atomicAdd"},
      {.name = "opposite_orders", .kind = Kind::racy, .run = run_opposite_orders,
       .gold = gold::predict_transfers, .summary = "two locks, the payer's first",
       .defaults = {{"blocks", 2}, {"max-tries", 5000}}},
      {.name = "one_order", .kind = Kind::correct, .run = run_one_order,
       .gold = gold::predict_transfers, .summary = "the fix: two locks, the lower number first",
       .defaults = {{"blocks", 2}}},
      {.name = "barrier", .kind = Kind::racy, .run = run_barrier, .gold = gold::predict_ring,
       .summary = "the hand-made barrier of grid_barrier.cuh, in an ordinary launch",
       .defaults = {{"max-tries", 5000}}, .larger = {{"blocks", 512}, {"threads", 1024}}},
      {.name = "barrier_cooperative", .kind = Kind::correct, .run = run_barrier_cooperative,
       .gold = gold::predict_ring, .summary = "the same, launched so that all blocks run at once"},
      {.name = "grid_sync", .kind = Kind::correct, .run = run_grid_sync,
       .gold = gold::predict_ring,
       .summary = "the fix: that launch, and the library's this_grid().sync()"}}};
  // clang-format on
  return run_lesson(lesson, argc, argv);
}
