// What every variant of this lesson starts with: two streams, an event, and some memory.
#pragma once

#include "harness/harness.hpp"

namespace atomlab {

__device__ inline void pass_time() {
  for (int n = 0; n < 50; ++n) __nanosleep(100'000);
}

__global__ void doze() { pass_time(); }

// A real program's stream is often still busy with earlier work. This stands for that work, and
// takes a few milliseconds on a GPU. It adds no mistake, and only gives one the time to show.
inline void keep_busy(cudaStream_t stream) { doze<<<1, 1, 0, stream>>>(); }

class Workbench {
  DeviceValue<int> amount_{"amount", 1}, total_{"total", 0};

 public:
  template <class Kernel>
  explicit Workbench(Kernel kernel) {
    check(cudaStreamCreate(&work), "creating a stream");
    check(cudaStreamCreate(&other), "creating a stream");
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
    check(cudaMallocHost(&pinned, 2 * sizeof(int)), "allocating pinned memory");
    name_memory(pinned, "pinned", sizeof(int));
    pinned[0] = pinned[1] = 0;
    // CUDA loads a kernel at its first use, and may wait for the whole GPU to do so. That wait
    // could hide a mistake, so this has it loaded now.
    cudaFuncAttributes loaded{};
    check(cudaFuncGetAttributes(&loaded, kernel), "loading the kernel");
    architecture = loaded.ptxVersion;
    finish_launch();
  }
  Workbench(const Workbench&) = delete;
  Workbench& operator=(const Workbench&) = delete;
  ~Workbench() {
    cudaFreeHost(pinned);
    cudaEventDestroy(event);
    cudaStreamDestroy(other);
    cudaStreamDestroy(work);
  }

  // After waiting for all streams.
  int final_total() const {
    finish_launch();
    return total_.to_host();
  }

  int* amount = amount_.get();  // on the device; it starts as 1
  int* total = total_.get();    // on the device; it starts as 0
  int* pinned = nullptr;        // two zeros in pinned memory
  cudaStream_t work = nullptr, other = nullptr;
  cudaEvent_t event = nullptr;
  int architecture = 0;  // that the kernel was compiled for: 90 is compute capability 9.0
};

}  // namespace atomlab
