// What orders work on different streams, and what does not.

#include <unistd.h>

#include <array>
#include <atomic>
#include <bitset>
#include <cuda/atomic>
#include <random>
#include <vector>

#include "harness/device_buffer.hpp"
#include "simulator/cudart/simulated.hpp"

namespace atomlab::test {
namespace {

__global__ void set(int* cell) { *cell = 1; }
__global__ void add(int* cell) { atomicAdd(cell, 1); }
__global__ void copy(const int* from, int* to) { *to = *from; }

class StreamOrder : public Simulated {
 protected:
  StreamOrder() {
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaStreamCreateWithFlags(&loose, cudaStreamNonBlocking);
    cudaEventCreate(&event);
    cudaDeviceSynchronize();
  }
  ~StreamOrder() override {
    for (cudaStream_t stream : {first, second, loose}) cudaStreamDestroy(stream);
    cudaEventDestroy(event);
  }

  // One cell is written on `a`, and then on `b`.
  template <class Between>
  Causes two_writes(cudaStream_t a, cudaStream_t b, Between between) {
    set<<<1, 1, 0, a>>>(cells.get());
    between();
    set<<<1, 1, 0, b>>>(cells.get());
    return take_causes();
  }
  Causes two_writes(cudaStream_t a, cudaStream_t b) {
    return two_writes(a, b, [] {});
  }

  template <class Calls>
  cudaGraphExec_t capture(Calls calls) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    calls();
    EXPECT_EQ(cudaStreamEndCapture(first, &graph), cudaSuccess);
    cudaGraphInstantiate(&ready, graph);
    cudaGraphDestroy(graph);
    return ready;
  }

  const Causes none, unordered{Cause::streams_unordered};
  DeviceBuffer<int> cells{"cells", std::vector<int>(64)};
  cudaStream_t first = nullptr, second = nullptr, loose = nullptr;
  cudaEvent_t event = nullptr;
};

TEST_F(StreamOrder, OnlyTheLegacyStreamWaitsForOthers) {
  EXPECT_EQ(two_writes(first, first), none);
  EXPECT_EQ(two_writes(first, second), unordered);
  EXPECT_EQ(two_writes(first, nullptr), none);
  EXPECT_EQ(two_writes(nullptr, first), none);
  EXPECT_EQ(two_writes(nullptr, loose), unordered);
  EXPECT_EQ(two_writes(loose, nullptr), unordered);
  EXPECT_EQ(two_writes(cudaStreamPerThread, nullptr), none);
  EXPECT_EQ(two_writes(cudaStreamPerThread, first), unordered);
  EXPECT_EQ(two_writes(first, second, [&] { set<<<1, 1>>>(cells.get() + 1); }), none);
}

TEST_F(StreamOrder, AnEventOrdersWhatCameBeforeItsRecord) {
  const auto wait = [&] { cudaStreamWaitEvent(second, event); };
  EXPECT_EQ(two_writes(first, second, wait), Causes{Cause::unrecorded_event});
  cudaEventRecord(event, first);
  EXPECT_EQ(two_writes(first, second, wait), unordered);
  EXPECT_EQ(two_writes(first, second,
                       [&] {
                         cudaEventRecord(event, first);
                         wait();
                       }),
            none);
}

TEST_F(StreamOrder, WhatTheHostHasWaitedForIsOver) {
  EXPECT_EQ(two_writes(first, loose, [&] { cudaStreamSynchronize(first); }), none);
  EXPECT_EQ(two_writes(first, loose, [&] { cudaStreamSynchronize(second); }), unordered);
  EXPECT_EQ(two_writes(first, loose,
                       [&] {
                         while (cudaStreamQuery(first) != cudaSuccess) {
                         }
                       }),
            none);
  EXPECT_EQ(two_writes(first, loose, [] { const DeviceBuffer<int> freed("freed", 1); }), none);
}

TEST_F(StreamOrder, AQueryWhoseAnswerIsIgnoredWaitsForNothing) {
  EXPECT_EQ(two_writes(first, loose, [&] { cudaStreamQuery(first); }), unordered);
  float milliseconds = 0;
  const auto time = [&] {
    cudaEventRecord(event, first);
    return cudaEventElapsedTime(&milliseconds, event, event);
  };
  EXPECT_EQ(time(), cudaSuccess);  // no work is before it
  set<<<1, 1, 0, first>>>(cells.get());
  EXPECT_EQ(time(), cudaErrorNotReady);
  set<<<1, 1, 0, first>>>(cells.get());
  usleep(1);
  EXPECT_EQ(cudaStreamQuery(first), cudaSuccess);
}

TEST_F(StreamOrder, AHostFunctionMayTellTheHostToGoOn) {
  const auto call_on = [](cudaStream_t stream) {
    return [=] {
      std::atomic<bool> has_run = false;
      cudaStreamAddCallback(
          stream,
          [](cudaStream_t, cudaError_t, void* flag) {
            *static_cast<std::atomic<bool>*>(flag) = true;
          },
          &has_run, 0);
      while (!has_run) usleep(100);
    };
  };
  EXPECT_EQ(two_writes(first, loose, call_on(first)), none);
  EXPECT_EQ(two_writes(first, loose, call_on(second)), unordered);
}

TEST_F(StreamOrder, AGraphRecordsAndAwaitsItsExternalEventsAtEachLaunch) {
  int* const at = cells.get();
  cudaGraphExec_t records = capture([&] {
    set<<<1, 1, 0, first>>>(at);
    cudaEventRecordWithFlags(event, first, cudaEventRecordExternal);
    set<<<1, 1, 0, first>>>(at + 1);
  });
  cudaGraphExec_t waits = capture([&] {
    cudaStreamWaitEvent(first, event, cudaEventWaitExternal);
    copy<<<1, 1, 0, first>>>(at, at + 2);
  });
  for (const sim::Schedule::Kind schedule : {sim::Schedule::lockstep, sim::Schedule::late}) {
    cudaMemset(at, 0, 3 * sizeof(int));
    sim::begin_record({{schedule}});
    cudaGraphLaunch(records, first);
    cudaGraphLaunch(waits, second);
    EXPECT_EQ(take_causes(), none);
    EXPECT_EQ(cells.to_host()[2], 1);
  }
  cudaGraphLaunch(records, first);
  cudaStreamWaitEvent(second, event);
  set<<<1, 1, 0, second>>>(at + 1);
  EXPECT_EQ(take_causes(), unordered);
  cudaGraphExecDestroy(records);
  cudaGraphExecDestroy(waits);
}

TEST_F(StreamOrder, AGraphsMemoryIsLiveFromItsAllocationToItsFree) {
  const auto free_bytes = [] {
    std::size_t bytes = 0, total = 0;
    cudaMemGetInfo(&bytes, &total);
    return bytes;
  };
  const std::size_t before = free_bytes();
  int* memory = nullptr;
  cudaGraphExec_t graph = capture([&] {
    cudaMallocAsync(&memory, sizeof(int), first);
    set<<<1, 1, 0, first>>>(memory);
    cudaFreeAsync(memory, first);
  });
  for (const bool is_a_copy : {false, true}) {
    cudaGraphLaunch(graph, first);
    cudaGraphLaunch(graph, first);
    EXPECT_EQ(take_causes(), none);
    if (is_a_copy) cudaMemcpy(cells.get(), memory, sizeof(int), cudaMemcpyDefault);
    if (!is_a_copy) set<<<1, 1, 0, first>>>(memory);
    EXPECT_EQ(take_causes(), Causes{Cause::use_after_free});
  }
  cudaGraphExecDestroy(graph);
  EXPECT_EQ(free_bytes(), before);
}

#if CUDART_VERSION >= 13000
TEST_F(StreamOrder, ABatchMayReadItsSourceAtTheCallAndOrdersNoneOfItsCopies) {
  int* pinned = nullptr;
  cudaMallocHost(&pinned, sizeof(int));
  const auto copy_to = [&](int* other, cudaMemcpySrcAccessOrder order) {
    const std::array<void*, 2> to{cells.get(), other};
    const std::array<const void*, 2> from{pinned, pinned};
    const std::array sizes{sizeof(int), sizeof(int)};
    cudaMemcpyAttributes attributes{order};
    std::size_t start = 0;
    *pinned = 1;
    cudaMemcpyBatchAsync(to.data(), from.data(), sizes.data(), 2, &attributes, &start, 1, first);
    *pinned = 2;
    return take_causes();
  };
  EXPECT_EQ(copy_to(cells.get() + 1, cudaMemcpySrcAccessOrderDuringApiCall), none);
  EXPECT_EQ(cells.to_host()[1], 1);
  EXPECT_EQ(copy_to(cells.get(), cudaMemcpySrcAccessOrderDuringApiCall),
            Causes{Cause::graph_unordered});
  cudaFreeHost(pinned);
}
#endif

TEST_F(StreamOrder, OneStreamThatIsNotAwaitedIsFoundAmongHundreds) {
  std::vector<cudaStream_t> streams(300);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  for (const std::size_t left_out : {0, 137, 299, 300}) {
    for (std::size_t n = 0; n < streams.size(); ++n) {
      add<<<1, 1, 0, streams[n]>>>(cells.get());
      cudaEventRecord(event, streams[n]);
      if (n != left_out) cudaStreamWaitEvent(loose, event);
    }
    set<<<1, 1, 0, loose>>>(cells.get());
    EXPECT_EQ(take_causes(), left_out < streams.size() ? unordered : none);
  }
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
}

TEST_F(StreamOrder, TheHostWaitsForACopyToPageableMemoryAndNotToPinned) {
  int pageable = 0, *pinned = nullptr;
  cudaMallocHost(&pinned, sizeof(int));
  const auto fetch = [&](int* to) {
    return [=, this] {
      cudaMemcpyAsync(to, cells.get() + 1, sizeof(int), cudaMemcpyDeviceToHost, first);
    };
  };
  EXPECT_EQ(two_writes(first, second, fetch(&pageable)), none);
  EXPECT_EQ(two_writes(first, second, fetch(pinned)), unordered);
  cudaFreeHost(pinned);
}

TEST_F(StreamOrder, AtomicsAndReadsMayOverlap) {
  for (cudaStream_t stream : {first, second}) {
    add<<<1, 32, 0, stream>>>(cells.get());
    copy<<<1, 1, 0, stream>>>(cells.get() + 1, cells.get() + (stream == first ? 2 : 3));
  }
  EXPECT_EQ(take_causes(), none);
  cudaMemsetAsync(cells.get(), 0, 1, first);
  add<<<1, 32, 0, second>>>(cells.get());
  EXPECT_EQ(take_causes(), unordered);
}

TEST_F(StreamOrder, AFreeInOneStreamRacesWithAUseInAnother) {
  for (cudaStream_t frees : {first, second}) {
    int* memory = nullptr;
    cudaMallocAsync(&memory, sizeof(int), first);
    set<<<1, 1, 0, first>>>(memory);
    cudaFreeAsync(memory, frees);
    EXPECT_EQ(take_causes(), frees == first ? none : unordered);
  }
}

__global__ void await_flag(int* flag, const int* data, int* out) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> ready(*flag);
  while (ready.load(cuda::memory_order_acquire) == 0) {
  }
  *out = *data;
}
__global__ void raise_flag(int* flag, int* data) {
  *data = 42;
  cuda::atomic_ref<int, cuda::thread_scope_device>(*flag).store(1, cuda::memory_order_release);
}

TEST_F(StreamOrder, AKernelCanWaitForALaterOneOnAnotherStreamButNotOnItsOwn) {
  int* const at = cells.get();
  await_flag<<<1, 1, 0, first>>>(at, at + 1, at + 2);
  EXPECT_EQ(cudaStreamQuery(first), cudaErrorNotReady);
  raise_flag<<<1, 1, 0, second>>>(at, at + 1);
  EXPECT_EQ(take_causes(), none);
  EXPECT_EQ(cells.to_host()[2], 42);

  await_flag<<<1, 1, 0, first>>>(at + 3, at + 4, at + 5);
  raise_flag<<<1, 1, 0, first>>>(at + 3, at + 4);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorLaunchTimeout);
}

TEST_F(StreamOrder, LateWorkRunsOnlyWhenItIsNeeded) {
  sim::begin_record({{sim::Schedule::late}});
  int* const at = cells.get();
  int source = 7;
  set<<<1, 1, 0, loose>>>(at);
  cudaMemcpyAsync(at + 3, &source, sizeof source, cudaMemcpyHostToDevice, first);
  source = 8;  // pageable memory was read at the call
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(second, event);
  copy<<<1, 1, 0, second>>>(at, at + 1);
  copy<<<1, 1, 0, second>>>(at + 3, at + 2);
  EXPECT_EQ(sim::current_record().counts.launches, 0);
  EXPECT_EQ(cudaStreamQuery(second), cudaErrorNotReady);
  EXPECT_EQ(cudaStreamQuery(second), cudaSuccess);
  EXPECT_EQ(sim::current_record().counts.launches, 2);

  raise_flag<<<1, 1, 0, loose>>>(at + 4, at + 5);
  await_flag<<<1, 1, 0, first>>>(at + 4, at + 5, at + 6);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  const std::vector<int> found = cells.to_host();
  EXPECT_EQ(std::vector(found.begin(), found.begin() + 7), (std::vector{1, 0, 7, 7, 1, 42, 42}));
}

// The oracle keeps, for each piece of work, the set of all that come before it.
TEST_F(StreamOrder, RandomProgramsRaceIfAndOnlyIfNoPathJoinsTwoConflicts) {
  constexpr int steps = 14, rounds = 400;
  using Before = std::bitset<steps>;
  const std::array<cudaStream_t, 4> streams{nullptr, first, second, loose};
  int racy = 0;
  for (int seed = 0; seed < rounds; ++seed) {
    std::mt19937 next(seed);
    std::array<Before, 4> last;
    Before host, recorded;
    std::vector<std::array<unsigned, 3>> fills;  // step, first byte, end
    bool races = false;
    cudaEventRecord(event, loose);
    for (unsigned step = 0; step < steps; ++step) {
      const unsigned on = next() % 4, kind = next() % 8;
      Before before = last[on] | host;
      if (on == 0) before |= last[1] | last[2];
      if (kind == 0) {
        cudaStreamSynchronize(streams[on]);
        host = before;
        continue;
      }
      if (on != 3) before |= last[0];
      if (kind == 1) {
        cudaEventRecord(event, streams[on]);
        recorded = before;
      } else if (kind == 2) {
        cudaStreamWaitEvent(streams[on], event);
        before |= recorded;
      } else {
        const unsigned from = next() % 40, end = from + 1 + next() % 12;
        cudaMemsetAsync(reinterpret_cast<char*>(cells.get()) + from, 0, end - from, streams[on]);
        for (const auto& [earlier, a, b] : fills) races |= a < end && from < b && !before[earlier];
        fills.push_back({step, from, end});
      }
      last[on] = before.set(step);
    }
    racy += races ? 1 : 0;
    ASSERT_EQ(take_causes(), races ? unordered : none) << "seed " << seed;
  }
  EXPECT_GT(racy, rounds / 10);
  EXPECT_LT(racy, rounds - rounds / 10);
}

}  // namespace
}  // namespace atomlab::test
