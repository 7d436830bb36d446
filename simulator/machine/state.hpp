// The state of the running blocks. It holds no pointers, so a copy is a snapshot.
#pragma once

#include <array>
#include <vector>

#include "machine/events.hpp"

namespace atomlab::sim {

// What some waiting lanes read with one instruction, on their latest pass.
struct Watch {
  Pc pc = 0;
  unsigned size = 0;
  Mask lanes = 0;
  Row addresses{};
  Row values{};
};

// The lanes of a warp that are in one wait loop.
struct Wait {
  std::uint32_t loop = 0;
  Mask lanes = 0;
  Mask overflowed = 0;        // they read more than can be watched
  Mask must_pass = 0;         // just woken: they go round once before they may park again
  Mask giving_up = 0;         // they are using up their tries, and will not park again
  std::vector<Row> steering;  // the steering registers when the latest pass began
  std::vector<Watch> watches;
  std::array<std::uint8_t, warp_size> watched{};  // how many of those each lane is in
};

struct Frame {
  Pc call;
  std::size_t callee;
  std::size_t stack_size;
  std::vector<Word> registers;
  bool operator==(const Frame&) const = default;
};

// One that has been issued, and has not been waited for. See async_copies.cpp.
struct AsyncCopy {
  Pc pc;
  Word to;
  Word from;
  std::uint32_t bytes;
  std::uint32_t bytes_to_read;  // the rest become zero
  std::uint32_t commits = 0;    // of its kind of group, since it was issued
  bool has_read = false;        // its thread has waited for that much, and no more
  bool operator==(const AsyncCopy&) const = default;
};

// What only some kernels need.
struct Thread {
  std::vector<std::byte> stack;
  std::vector<Frame> frames;
  std::vector<AsyncCopy> copies;  // the oldest first
  bool operator==(const Thread&) const = default;
};

// A warp's backward jumps since memory last changed, and its lanes as they were at an earlier one.
// See cycle_detection.hpp.
struct CycleSearch {
  struct Checkpoint {
    Mask lanes = 0;
    std::vector<Pc> pc;
    std::vector<Row> registers;
    std::vector<Thread> threads;
  };
  Word writes = 0;  // LoadStoreUnit::writes() when the count began
  Word count = 0;
  Checkpoint each;          // each lane, at its own first jump of this stretch
  Checkpoint whole;         // all lanes, when the stretch began
  Mask at_collective = 0;   // then
  Mask synced_in_warp = 0;  // these two are since then
  Mask synced_in_block = 0;
};

struct Warp {
  std::uint32_t index = 0;
  std::vector<Row> registers;
  std::array<Pc, warp_size> pc{};
  std::vector<Thread> threads;  // empty until a lane needs one
  std::vector<Wait> waits;      // a loop comes after those that it lies in

  Mask alive = 0;
  Mask at_barrier = 0;
  Mask at_collective = 0;
  Mask at_dependency = 0;     // they wait for the kernel before this one
  Mask cluster_arrived = 0;   // at its barrier, in this phase
  Mask cluster_released = 0;  // their phase is over, and they have not waited yet
  Mask in_wait_loop = 0;
  Mask parked = 0;
  Mask cycling = 0;
  bool followed = false;  // a listener sets this, to be told of each instruction
  CycleSearch cycle_search;
  Word writes_seen = 0;  // LoadStoreUnit::writes() when the parked lanes were last looked at

  Mask yielded = 0;  // these three are for the schedule's use
  unsigned passes = 0;
  unsigned delay = 0;

  Mask runnable() const {
    return alive & ~(at_barrier | at_collective | at_dependency | parked | cycling);
  }
  Thread& thread(unsigned lane) {
    if (threads.empty()) threads.resize(warp_size);
    return threads[lane];
  }
  Mask lanes_at(Pc where, Mask among) const {
    return lanes_where(among, [&](unsigned lane) { return pc[lane] == where; });
  }
  void move(Mask lanes, Pc to) {
    for_all_lanes(lanes, [&](unsigned lane) { pc[lane] = to; });
  }
};

// The lane must be in some wait loop.
inline auto& innermost_wait(auto& warp, unsigned lane) {
  return *std::find_if(warp.waits.rbegin(), warp.waits.rend(),
                       [=](const Wait& wait) { return has_lane(wait.lanes, lane); });
}

// A barrier that some threads have reached.
struct Barrier {
  Word id;
  Word threads;  // 0 for the whole block
  std::vector<Lanes> arrivals;
  std::array<Mask, warp_size> arrived{};  // by warp
  unsigned votes = 0;
  unsigned votes_for = 0;
};

struct Block {
  std::uint32_t index = 0;
  unsigned alive = 0;
  std::vector<Warp> warps;
  std::vector<std::byte> shared;
  std::vector<Barrier> barriers;
};

}  // namespace atomlab::sim
