// Correct kernels, made from idioms.cuh by the seeds from FIRST_SEED on. Each result is checked.
#include <cstdio>
#include <utility>

#include "idioms.cuh"

constexpr int most_blocks = 6, most_threads = 96, rounds = 3;

struct Board {
  Lock lock;
  int tickets, arrivals, tries, total, stop;
  int ready[most_blocks];
  int data[most_blocks][most_threads];
  int result[most_blocks][most_threads];
};

// The nth choice of a seed.
__host__ __device__ constexpr int pick(unsigned seed, unsigned n, unsigned among) {
  unsigned x = seed * 0x9E3779B1U + n * 0x85EBCA77U;
  x = (x ^ x >> 15) * 0x2C1B3C6DU;
  x = (x ^ x >> 12) * 0x297A2D39U;
  return (x ^ x >> 15) % among;
}

template <unsigned Seed>
struct Idioms {
  static __device__ void wait(int* flag, int goal, Board* board) {
    wait_for<pick(Seed, 1, wait_forms), pick(Seed, 2, peek_forms)>(flag, goal, &board->tries);
  }
  static __device__ void raise_for_block(int* flag) {
    __syncthreads();
    if (threadIdx.x == 0) raise<pick(Seed, 3, raise_forms)>(flag);
  }
  static __device__ int arrive_for_block(int* counter) {
    __syncthreads();
    if (threadIdx.x != 0) return 0;
    if (pick(Seed, 4, 2) == 0) return Atomic(*counter).fetch_add(1, cuda::memory_order_acq_rel);
    __threadfence();
    const int earlier = atomicAdd(counter, 1);
    __threadfence();
    return earlier;
  }
  template <class Work>
  static __device__ void locked(Board* board, Work work) {
    with_lock<pick(Seed, 5, lock_forms)>(&board->lock, work);
  }
};

// Each kernel leaves `blocks` in every thread's result.

// Each block adds one to what the block before it hands over.
template <unsigned Seed>
__global__ void chain(Board* board) {
  __shared__ int place;
  if (threadIdx.x == 0) place = atomicAdd(&board->tickets, 1);
  __syncthreads();
  const int t = threadIdx.x;
  if (place > 0) Idioms<Seed>::wait(&board->ready[place - 1], 1, board);
  const int so_far = place > 0 ? board->data[place - 1][blockDim.x - 1 - t] : 0;
  board->data[place][t] = so_far + 1;
  Idioms<Seed>::raise_for_block(&board->ready[place]);
  board->result[place][t] = so_far + gridDim.x - place;
}

// The blocks meet twice in each round, and read what the others wrote.
template <unsigned Seed>
__global__ void meet(Board* board) {
  const int t = threadIdx.x, blocks = gridDim.x;
  int meetings = 0, sum = 0;
  const auto all_meet = [&] {
    Idioms<Seed>::arrive_for_block(&board->arrivals);
    Idioms<Seed>::wait(&board->arrivals, ++meetings * blocks, board);
  };
  for (int round = 1; round <= rounds; ++round) {
    board->data[blockIdx.x][t] = round;
    all_meet();
    for (int other = 0; other < blocks; ++other) sum += board->data[other][t] == round;
    all_meet();
  }
  board->result[blockIdx.x][t] = sum / rounds;
}

// The last block to finish adds up, with plain loads or with an atomic that changes nothing.
template <unsigned Seed>
__global__ void last_block(Board* board) {
  const int t = threadIdx.x;
  board->data[blockIdx.x][t] = 1;
  if (t == 0) atomicAdd(&board->total, 1);
  const int earlier = Idioms<Seed>::arrive_for_block(&board->arrivals);
  if (!__syncthreads_or(t == 0 && earlier == gridDim.x - 1)) return;
  int sum = 0;
  for (int other = 0; other < gridDim.x; ++other) sum += board->data[other][t];
  if (sum != atomicAdd(&board->total, 0)) __trap();
  for (int other = 0; other < gridDim.x; ++other) board->result[other][t] = sum;
}

// Some threads of each block count under a lock, and then all wait, under it, for the full count.
template <unsigned Seed>
__global__ void count_under_lock(Board* board) {
  constexpr int counters = 1 + pick(Seed, 6, 3);
  __shared__ int seen;
  if (threadIdx.x < counters) Idioms<Seed>::locked(board, [=] { ++board->total; });
  __syncthreads();
  if (threadIdx.x == 0) {
    int now = 0;
    while (now < counters * gridDim.x) Idioms<Seed>::locked(board, [&] { now = board->total; });
    seen = now / counters;
  }
  __syncthreads();
  board->result[blockIdx.x][threadIdx.x] = seen;
}

// A loop that works, and that one thread ends through a shared flag. Nobody sets `stop`.
template <unsigned Seed>
__global__ void iterate(Board* board) {
  constexpr int form = pick(Seed, 7, 4), passes = 40;
  __shared__ int is_done, passes_made;
  int* const mine = &board->data[blockIdx.x][threadIdx.x];
  if (threadIdx.x == 0) is_done = passes_made = 0;
  __syncthreads();
  if constexpr (form == 0) {
#pragma unroll 1
    for (int pass = 0; pass < passes; ++pass) {
      if (peek<pick(Seed, 2, peek_forms)>(&board->stop) != 0) break;
      atomicAdd(mine, 1);
    }
  } else {
    for (int pass = 1; !is_done; ++pass) {
      ++*mine;
      __syncthreads();
      if (threadIdx.x == 0)
        is_done = (form == 1 ? pass : form == 2 ? ++passes_made : *mine) == passes;
      __syncthreads();
    }
  }
  board->result[blockIdx.x][threadIdx.x] = *mine / passes * gridDim.x;
}

template <unsigned Seed>
bool run(Board* board) {
  constexpr int protocol = Seed % 5;
  const int blocks = 2 + pick(Seed, 8, most_blocks - 1), threads = 32 * (1 + pick(Seed, 9, 3));
  cudaMemset(board, 0, sizeof *board);
  if constexpr (protocol == 0) chain<Seed><<<blocks, threads>>>(board);
  if constexpr (protocol == 1) {
    void* arguments[] = {&board};
    cudaLaunchCooperativeKernel(meet<Seed>, blocks, threads, arguments);
  }
  if constexpr (protocol == 2) last_block<Seed><<<blocks, threads>>>(board);
  if constexpr (protocol == 3) count_under_lock<Seed><<<blocks, threads>>>(board);
  if constexpr (protocol == 4) iterate<Seed><<<blocks, threads>>>(board);
  static Board copy;
  bool is_right = cudaMemcpy(&copy, board, sizeof copy, cudaMemcpyDeviceToHost) == cudaSuccess;
  for (int n = 0; n < blocks * threads; ++n)
    is_right = is_right && copy.result[n / threads][n % threads] == blocks;
  if (!is_right) printf("seed %u is wrong\n", Seed);
  return is_right;
}

template <unsigned... N>
int run_all(Board* board, std::integer_sequence<unsigned, N...>) {
  return (run<FIRST_SEED + N>(board) + ...);
}

int main() {
  Board* board;
  cudaMalloc(&board, sizeof *board);
  const int right = run_all(board, std::make_integer_sequence<unsigned, SEEDS>{});
  printf("%d of %d right\n", right, SEEDS);
  return right != SEEDS;
}
