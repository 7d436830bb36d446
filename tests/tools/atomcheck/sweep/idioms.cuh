// Correct ways to signal, to wait and to lock. Each is chosen by a number, so that a seed can
// combine them. The waits are not bounded: these are for the simulator.
#pragma once

#include <cuda/atomic>

using Atomic = cuda::atomic_ref<int, cuda::thread_scope_device>;
constexpr unsigned whole_warp = ~0U;

constexpr int raise_forms = 5;
template <int Form>
__device__ void raise(int* flag) {  // from 0 to 1, after all that this thread has done
  if constexpr (Form == 0) Atomic(*flag).store(1, cuda::memory_order_release);
  if constexpr (Form == 1) Atomic(*flag).fetch_add(1);
  if constexpr (Form >= 2) __threadfence();
  if constexpr (Form == 2) atomicExch(flag, 1);
  if constexpr (Form == 3) atomicAdd(flag, 1);
  if constexpr (Form == 4) Atomic(*flag).store(1, cuda::memory_order_relaxed);
}

constexpr int peek_forms = 7;
template <int Form>
__device__ int peek(int* flag) {
  if constexpr (Form == 0) return Atomic(*flag).load(cuda::memory_order_acquire);
  if constexpr (Form == 1) return Atomic(*flag).load();
  if constexpr (Form == 2) return Atomic(*flag).load(cuda::memory_order_relaxed);
  if constexpr (Form == 3) return atomicAdd(flag, 0);
  if constexpr (Form == 4) return atomicOr(flag, 0);
  if constexpr (Form == 5) return atomicCAS(flag, 0, 0);
  if constexpr (Form == 6) return atomicMax(flag, 0);
}

template <int Form>
__device__ __noinline__ int peek_in_a_call(int* flag) {
  return peek<Form>(flag);
}

// The whole block calls this. Each of its threads is then ordered after the writes that brought the
// flag to `goal`. `tries` may be used to count in.
constexpr int wait_forms = 13;
template <int Form, int Peek>
__device__ void wait_for(int* flag, int goal, int* tries) {
  __shared__ int relayed;
  const auto is_up = [=] { return peek<Peek>(flag) >= goal; };
  const bool is_first = threadIdx.x == 0;
  int count = 0;
  if constexpr (Form == 0) {
    while (is_first && !is_up()) continue;
  } else if constexpr (Form == 1) {
    while (!is_up()) ++count;
    atomicAdd(tries, count);
  } else if constexpr (Form == 2) {
    for (unsigned ns = 8; is_first && !is_up(); ns = min(2 * ns, 1024U)) __nanosleep(ns);
  } else if constexpr (Form == 3) {
    while (is_first && !is_up()) {
      if (++count == 1000000) __trap();
    }
  } else if constexpr (Form == 4) {
    while (is_first && !is_up()) atomicAdd(tries, 1);
  } else if constexpr (Form == 5) {
    while (__any_sync(whole_warp, !is_up())) continue;
  } else if constexpr (Form == 6) {
    while (__ballot_sync(whole_warp, is_up()) != whole_warp && ++count < 1000000) __nanosleep(50);
  } else if constexpr (Form == 7) {
    while (!__shfl_sync(whole_warp, threadIdx.x % 32 == 0 && is_up(), 0)) continue;
  } else if constexpr (Form == 8) {
    while (!__syncthreads_or(is_first && is_up())) continue;
  } else if constexpr (Form == 9 || Form == 10) {
    for (bool has_seen = false; !has_seen && (Form == 9 || ++count < 1000000);) {
      if (is_first) relayed = peek<Peek>(flag);
      __syncthreads();
      has_seen = relayed >= goal;
      __syncthreads();
    }
  } else if constexpr (Form == 11) {
    while (is_first && peek_in_a_call<Peek>(flag) < goal) continue;
  } else {
    const long long start = clock64();
    while (is_first && !is_up() && clock64() - start < 1LL << 40) continue;
  }
  if (Peek >= 2) __threadfence();
  __syncthreads();
}

struct Lock {
  int held;
  int next_ticket;
};

constexpr int lock_forms = 6;
template <int Form, class Work>
__device__ void with_lock(Lock* lock, Work work) {
  Atomic held(lock->held);
  if constexpr (Form == 0) {
    while (held.exchange(1, cuda::memory_order_acquire) != 0) __nanosleep(20);
    work();
    held.store(0, cuda::memory_order_release);
  } else if constexpr (Form == 1) {
    const int ticket = atomicAdd(&lock->next_ticket, 1);
    while (held.load(cuda::memory_order_acquire) != ticket) continue;
    work();
    held.store(ticket + 1, cuda::memory_order_release);
  } else if constexpr (Form == 2) {
    for (bool is_done = false; !is_done;) {
      if (atomicCAS(&lock->held, 0, 1) != 0) continue;
      __threadfence();
      work();
      __threadfence();
      atomicExch(&lock->held, 0);
      is_done = true;
    }
  } else {
    if constexpr (Form == 3) {
      while (atomicAdd(&lock->held, 0) != 0 || atomicExch(&lock->held, 1) != 0) continue;
    } else if constexpr (Form == 4) {
      while ((atomicOr(&lock->held, 1) & 1) != 0) continue;
    } else {  // a few tries, a rest, and a few more
      for (bool has_it = false; !has_it; __nanosleep(100)) {
        for (int tries = 0; tries < 100 && !has_it; ++tries)
          has_it = atomicCAS(&lock->held, 0, 1) == 0;
      }
    }
    __threadfence();
    work();
    __threadfence();
    atomicExch(&lock->held, 0);
  }
}
