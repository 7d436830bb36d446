// A transfer between two accounts needs the locks of both. In which order should it take them?
#pragma once

#include "gold.hpp"
#include "harness/harness.hpp"

namespace atomlab {

struct Accounts {
  int* locks;  // one for each of the two accounts
  int* balances;
  int* done;  // for each block, 1 if it made its transfer and 0 if it gave up
  int max_tries;
};

__device__ inline bool lock(Accounts accounts, int which) {
  bool held = false;
  for (int tries = 0; !held && tries < accounts.max_tries; ++tries)
    held = atomicCAS(&accounts.locks[which], 0, 1) == 0;
  __threadfence();
  return held;
}

__device__ inline void unlock(Accounts accounts, int which) {
  __threadfence();
  atomicExch(&accounts.locks[which], 0);
}

// Even blocks move 1 from account 0 to account 1, and odd blocks move 1 back. The mistake is to
// lock the payer first: two blocks can then each hold one lock, and wait for the other's. The fix
// is one order for everybody, here the lower number first.
template <bool lower_first>
__global__ void transfer(Accounts accounts) {
  if (threadIdx.x != 0) return;
  const int from = blockIdx.x % 2, to = 1 - from;
  const int first = lower_first ? min(from, to) : from, second = lower_first ? max(from, to) : to;
  accounts.done[blockIdx.x] = 0;
  if (!lock(accounts, first)) return;
  if (lock(accounts, second)) {
    accounts.balances[from] -= 1;
    accounts.balances[to] += 1;
    accounts.done[blockIdx.x] = 1;
    unlock(accounts, second);
  }
  unlock(accounts, first);
}

template <bool lower_first>
Outcome run_transfers(const Run& run, int max_tries) {
  if (!lower_first && run.blocks > 64)
    throw Skip{"so many blocks could wait for minutes; lower --blocks"};
  const DeviceBuffer locks("locks", std::vector{0, 0}), balances("balances", std::vector{0, 0});
  const DeviceBuffer<int> done("done", run.blocks);
  transfer<lower_first><<<run.blocks, run.threads>>>({locks, balances, done, max_tries});
  finish_launch();
  return gold::judge_transfers(lower_first, done.to_host(), balances.to_host());
}

}  // namespace atomlab
