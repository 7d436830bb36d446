// libcu++, cooperative groups and CUB.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <array>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/semaphore>

#include "each_thread.cuh"
#include "sim/report.hpp"
#include "sim/simulator.hpp"

namespace atomlab::test {
namespace {

namespace cg = cooperative_groups;
constexpr auto block_scope = cuda::thread_scope_block;
constexpr auto device_scope = cuda::thread_scope_device;

// All of this code is correct, so the simulator must also find nothing wrong with it.
class Library : public testing::Test {
  void SetUp() override { sim::begin_record({}); }
  void TearDown() override {
    for (const sim::Finding& finding : sim::current_record().findings) {
      ADD_FAILURE() << finding.kernel << ": " << sim::explain(finding).message;
    }
  }
};
using Libcudacxx = Library;
using CooperativeGroups = Library;
using Cub = Library;

int sum_below(int n) { return n * (n - 1) / 2; }

template <class T>
__global__ void use_atomic_ref(T* cells) {
  const T t = threadIdx.x;
  cuda::atomic_ref<T>(cells[0]).fetch_add(1);
  cuda::atomic_ref<T, device_scope>(cells[1]).fetch_sub(1, cuda::memory_order_acq_rel);
  cuda::atomic_ref<T, block_scope> largest(cells[2]);
  T seen = largest.load(cuda::memory_order_acquire);
  while (seen < t && !largest.compare_exchange_weak(seen, t)) {
  }
  if (t == 5) cuda::atomic_ref<T>(cells[3]).store(t, cuda::memory_order_release);
}

template <class T>
void expect_atomic_ref() {
  const DeviceBuffer<T> cells("cells", {0, 100, 0, 0});
  use_atomic_ref<<<1, 70>>>(cells.get());
  EXPECT_EQ(cells.to_host(), (std::vector<T>{70, 30, 69, 5}));
}

TEST_F(Libcudacxx, AtomicRefOfEachType) {
  expect_atomic_ref<int>();
  expect_atomic_ref<unsigned long long>();
  expect_atomic_ref<float>();
  expect_atomic_ref<double>();
#if CUDART_VERSION >= 13000
  expect_atomic_ref<unsigned char>();
  expect_atomic_ref<short>();
#endif
}

__device__ cuda::atomic<unsigned char, device_scope> tiny{250};
__device__ cuda::atomic<short, device_scope> lowest{0};

__global__ void use_small_atomics(int* out) {
  tiny.fetch_add(1);
  lowest.fetch_min(-static_cast<short>(threadIdx.x));
  __syncthreads();
  out[threadIdx.x] = 1000 * tiny.load() + lowest.load();
}

TEST_F(Libcudacxx, SmallAtomicsWrapAndKeepTheirSign) {
  expect_each_thread(use_small_atomics, 1, 40, [](int) { return 34000 - 39; });
}

__device__ cuda::atomic<int, device_scope> ready{0};
__device__ int message;

__global__ void wait_and_notify(int* out) {
  if (threadIdx.x == 63) {
    message = 42;
    ready.store(1);
    ready.notify_all();
  }
  ready.wait(0);
  out[threadIdx.x] = message;
}

TEST_F(Libcudacxx, WaitEndsAtAStore) {
  expect_each_thread(wait_and_notify, 1, 64, [](int) { return 42; });
}

__global__ void rotate_between_barriers(int* out) {
  using Barrier = cuda::barrier<block_scope>;
  __shared__ alignas(Barrier) char storage[sizeof(Barrier)];
  __shared__ int values[64];
  auto* barrier = reinterpret_cast<Barrier*>(storage);
  if (threadIdx.x == 0) init(barrier, 64);
  __syncthreads();
  int value = threadIdx.x;
  for (int round = 0; round < 3; ++round) {
    values[threadIdx.x] = value;
    barrier->arrive_and_wait();
    value = values[(threadIdx.x + 11) % 64];
    barrier->wait(barrier->arrive());
  }
  out[threadIdx.x] = value;
}

TEST_F(Libcudacxx, ABarrierIsReusable) {
  expect_each_thread(rotate_between_barriers, 1, 64, [](int t) { return (t + 33) % 64; });
}

__device__ cuda::binary_semaphore<device_scope> lock{1};

__global__ void count_under_lock(int* counter) {
  lock.acquire();
  ++*counter;
  lock.release();
}

TEST_F(Libcudacxx, ASemaphoreExcludes) {
  const DeviceValue counter("counter", 0);
  count_under_lock<<<2, 40>>>(counter.get());
  EXPECT_EQ(counter.to_host(), 80);
}

template <int size>
__global__ void use_tiles(int* out) {
  const auto tile = cg::tiled_partition<size>(cg::this_thread_block());
  const int t = threadIdx.x;
  out[t] = cg::reduce(tile, t, cg::plus<int>()) + tile.shfl(t, 1) + cg::exclusive_scan(tile, 2);
}

TEST_F(CooperativeGroups, Tiles) {
  const auto in_tiles_of = [](int size) {
    return [=](int t) {
      const int first = t - t % size;
      return sum_below(first + size) - sum_below(first) + first + 1 + t % size * 2;
    };
  };
  expect_each_thread(use_tiles<8>, 1, 64, in_tiles_of(8));
  expect_each_thread(use_tiles<32>, 1, 64, in_tiles_of(32));
}

// Which lanes coalesce is not guaranteed, but the tickets are distinct however they do.
__global__ void aggregated_tickets(int* out) {
  __shared__ int next;
  if (threadIdx.x == 0) next = 0;
  out[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x % 3 != 0) return;
  const cg::coalesced_group group = cg::coalesced_threads();
  const int size = cg::reduce(group, 1, cg::plus<int>());
  const int first = group.thread_rank() == 0 ? atomicAdd(&next, size) : 0;
  atomicAdd(&out[group.shfl(first, 0) + group.thread_rank()], 1);
}

__global__ void partition_by_label(int* out) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const cg::coalesced_group group = cg::labeled_partition(warp, threadIdx.x % 3);
  out[threadIdx.x] = 100 * group.size() + cg::inclusive_scan(group, 1);
}

TEST_F(CooperativeGroups, CoalescedGroups) {
  expect_each_thread(aggregated_tickets, 1, 90, [](int t) { return t < 30; });
  expect_each_thread(partition_by_label, 1, 32,
                     [](int t) { return (t % 3 == 2 ? 1000 : 1100) + t / 3 + 1; });
}

__global__ void rotate_across_the_grid(int* values) {
  const cg::grid_group grid = cg::this_grid();
  int value = grid.thread_rank();
  for (int round = 0; round < 3; ++round) {
    values[grid.thread_rank()] = value;
    grid.sync();
    value = values[(grid.thread_rank() + 50) % grid.size()];
    grid.sync();
  }
  values[grid.thread_rank()] = value;
}

TEST_F(CooperativeGroups, AGridSynchronisesIfItFits) {
  const DeviceBuffer<int> values("values", 256);
  int* pointer = values.get();
  std::array<void*, 1> arguments{static_cast<void*>(&pointer)};
  const auto launch = [&](int blocks) {
    cudaLaunchCooperativeKernel(reinterpret_cast<void*>(rotate_across_the_grid), blocks, 64,
                                arguments.data());
    return cudaGetLastError();
  };
  ASSERT_EQ(launch(4), cudaSuccess);
  for (int t = 0; const int value : values.to_host()) ASSERT_EQ(value, (t++ + 150) % 256);

  int each = 0;
  int multiprocessors = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, rotate_across_the_grid, 64, 0);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  EXPECT_EQ(launch(each * multiprocessors + 1), cudaErrorCooperativeLaunchTooLarge);
}

template <class T>
__global__ void warp_primitives(int* out) {
  __shared__ typename cub::WarpReduce<T>::TempStorage for_reduce;
  __shared__ typename cub::WarpScan<T>::TempStorage for_scan;
  const T t = threadIdx.x;
  T before = 0;
  cub::WarpScan<T>(for_scan).ExclusiveSum(t, before);
  const T total = cub::WarpReduce<T>(for_reduce).Sum(t, 20);
  out[threadIdx.x] = t == 0 ? total : before;
}

template <class T>
__global__ void block_primitives(int* out) {
  __shared__ typename cub::BlockReduce<T, 100>::TempStorage for_reduce;
  __shared__ typename cub::BlockScan<T, 100>::TempStorage for_scan;
  const T t = threadIdx.x;
  T before = 0;
  cub::BlockScan<T, 100>(for_scan).ExclusiveSum(t, before);
  const T total = cub::BlockReduce<T, 100>(for_reduce).Sum(t);
  out[threadIdx.x] = t == 0 ? total : before;
}

TEST_F(Cub, ReducesAndScans) {
  for (const auto kernel : {warp_primitives<int>, warp_primitives<float>,
                            warp_primitives<long long>, warp_primitives<double>}) {
    expect_each_thread(kernel, 1, 32, [](int t) { return sum_below(t == 0 ? 20 : t); });
  }
  for (const auto kernel : {block_primitives<unsigned>, block_primitives<double>}) {
    expect_each_thread(kernel, 1, 100, [](int t) { return sum_below(t == 0 ? 100 : t); });
  }
}

__global__ void sort_block(int* out) {
  using Sort = cub::BlockRadixSort<int, 64, 1>;
  __shared__ Sort::TempStorage storage;
  int keys[] = {static_cast<int>(threadIdx.x * 37 % 64) * 1001 - 5000};
  Sort(storage).Sort(keys);
  out[threadIdx.x] = keys[0];
}

TEST_F(Cub, Sorts) {
  expect_each_thread(sort_block, 1, 64, [](int t) { return t * 1001 - 5000; });
}

}  // namespace
}  // namespace atomlab::test
