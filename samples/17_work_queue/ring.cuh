// A queue of a few slots, used round and round, which is filled and emptied in the same kernel.
// One thread of each block puts an item in, and then takes one out.
#pragma once

#include <cuda/atomic>

#include "gold.hpp"
#include "harness/harness.hpp"

namespace atomlab {

struct Ring {
  unsigned* tail;  // tickets for putting an item in
  unsigned* head;  // tickets for taking one out
  int* slots;
  unsigned* turns;  // for each slot, how many times it has been filled or emptied
  unsigned capacity;
  int* got;  // what each block took out
};

// The mistake. Each thread puts in before it takes out, so the head never passes the tail, and it
// seems that the item must be there. But the tail counts tickets, and a ticket's owner may not have
// stored its item yet.
__global__ void ticket_only(Ring ring) {
  if (threadIdx.x != 0) return;
  ring.slots[atomicAdd(ring.tail, 1) % ring.capacity] = int(blockIdx.x) + 1;
  ring.got[blockIdx.x] = ring.slots[atomicAdd(ring.head, 1) % ring.capacity];
}

// Waits for a slot's turn, uses the slot, and passes the turn on. So that no GPU hangs, it gives up
// in the end.
template <class Use>
__device__ bool take_turn(unsigned& slots_turn, unsigned mine, Use use) {
  const cuda::atomic_ref<unsigned, cuda::thread_scope_device> turn(slots_turn);
  bool is_mine = false;
  for (int tries = 0; !is_mine && tries < 100'000; ++tries)
    is_mine = turn.load(cuda::memory_order_acquire) == mine;
  if (!is_mine) return false;
  use();
  turn.store(mine + 1, cuda::memory_order_release);
  return true;
}

// The fix. On lap n of the ring, a slot is filled at turn 2n and emptied at turn 2n + 1. So a
// reader waits for its item, and a writer waits until the last lap's item has been taken.
__global__ void turns(Ring ring) {
  if (threadIdx.x != 0) return;
  ring.got[blockIdx.x] = gold::gave_up;

  const unsigned in = atomicAdd(ring.tail, 1), to = in % ring.capacity;
  const auto put = [&] { ring.slots[to] = int(blockIdx.x) + 1; };
  if (!take_turn(ring.turns[to], in / ring.capacity * 2, put)) return;

  const unsigned out = atomicAdd(ring.head, 1), from = out % ring.capacity;
  const auto get = [&] { ring.got[blockIdx.x] = ring.slots[from]; };
  take_turn(ring.turns[from], out / ring.capacity * 2 + 1, get);
}

template <void kernel(Ring)>
Outcome run_queue(const Run& run) {
  if (run.blocks > 8192) throw Skip{"so many blocks could wait for minutes; lower --blocks"};
  const auto capacity = run.get<unsigned>("capacity");
  const DeviceValue tail("tail", 0U), head("head", 0U);
  const DeviceBuffer slots("slots", std::vector<int>(capacity));
  const DeviceBuffer turns("turns", std::vector<unsigned>(capacity));
  const DeviceBuffer<int> got("got", run.blocks);
  kernel<<<run.blocks, run.threads>>>({tail, head, slots, turns, capacity, got});
  finish_launch();
  return gold::judge_queue(got.to_host());
}

}  // namespace atomlab
