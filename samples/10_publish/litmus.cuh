// The message-passing litmus test: a flag and its payload again, arranged so that a GPU is as
// likely as possible to read the payload stale.
//
// Blocks come in threes: writers, readers, and a block that only keeps the memory system busy.
// Thread t of the first and thread t of the second are a pair, with a mailbox of their own.
#pragma once

#include <algorithm>
#include <cuda/atomic>
#include <iterator>
#include <vector>

#include "gold.hpp"
#include "harness/cooperative.hpp"
#include "harness/harness.hpp"

namespace atomlab::litmus {

using Atomic = cuda::atomic_ref<int, cuda::thread_scope_device>;

// Each word has a cache line to itself, so fetching the flag does not bring the payload along.
struct Mailbox {
  alignas(128) int payload;
  alignas(128) int flag;
  alignas(128) int reader_ready;
  alignas(128) int noise;
};

struct Job {
  Mailbox* mailboxes;  // all zero
  int* early;          // what each reader loaded before the payload was written
  int* received;       // and after it saw the flag; -1 if it gave up
  int max_tries;
};

template <cuda::memory_order order>
__device__ bool wait_for(int& word, int max_tries) {
  for (int tries = 0; tries < max_tries; ++tries) {
    if (Atomic(word).load(order) == 1) return true;
  }
  return false;
}

// The test and its control differ in the two orders on the flag, and in nothing else.
template <cuda::memory_order store_order, cuda::memory_order load_order>
__global__ void pass_messages(Job job) {
  const unsigned pair = blockIdx.x / 3 * blockDim.x + threadIdx.x;
  Mailbox& box = job.mailboxes[pair];
  if (blockIdx.x % 3 == 0) {
    // This handshake puts the early load before the write, so that those two do not race.
    if (!wait_for<cuda::memory_order_acquire>(box.reader_ready, job.max_tries)) return;
    box.payload = 42;
    Atomic(box.flag).store(1, store_order);
  } else if (blockIdx.x % 3 == 1) {
    // The early load leaves the old payload in the L1 cache of the reader's multiprocessor, which
    // a store from another multiprocessor does not update.
    job.early[pair] = box.payload;
    Atomic(box.reader_ready).store(1, cuda::memory_order_release);
    job.received[pair] = wait_for<load_order>(box.flag, job.max_tries) ? box.payload : -1;
  } else {
    // Scattered atomics may delay some stores more than others, and let a flag pass its payload.
    const unsigned pairs = gridDim.x / 3 * blockDim.x;
    for (unsigned step = 0; step < 32; ++step) {
      atomicAdd(&job.mailboxes[(pair * 33 + step * 257) % pairs].noise, 1);
    }
  }
}

// Launches the kernel many times, and judges all the reads together.
inline Outcome hunt(const Run& run, Kind kind, void kernel(Job)) {
  if (run.blocks < 3) throw Skip{"it takes three blocks: writers, readers and noise"};
  if (run.total_threads() > 1 << 18) throw Skip{"it takes at most 262,144 threads"};
  // The simulator picks old values on purpose, so there a few pairs do as well as many.
  const unsigned triples = simulated() ? 1 : run.blocks / 3;
  const unsigned threads = simulated() ? std::min(run.threads, 4U) : run.threads;
  const unsigned pairs = triples * threads;
  const DeviceBuffer<Mailbox> boxes("mailboxes", pairs);
  const DeviceBuffer<int> early("early", pairs), received("received", pairs);
  std::vector<int> all_early, all_received;
  for (int launch = 0; launch < (simulated() ? 1 : 128); ++launch) {
    check(cudaMemset(boxes, 0, pairs * sizeof(Mailbox)), "emptying the mailboxes");
    early.poison();
    received.poison();
    launch_cooperative(kernel, 3 * triples, threads,
                       Job{boxes, early, received, run.get("max-tries")});
    const std::vector<int> got = received.to_host();
    std::ranges::copy(early.to_host(), std::back_inserter(all_early));
    std::ranges::copy(got, std::back_inserter(all_received));
    if (std::ranges::count(got, -1) > 0) break;  // giving up is slow, so do not repeat it
  }
  return gold::judge_hunt(kind, all_early, all_received);
}

}  // namespace atomlab::litmus
