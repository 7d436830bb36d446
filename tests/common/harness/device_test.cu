#include <gtest/gtest.h>

#include "gold/serial_order.hpp"
#include "harness/harness.hpp"

namespace atomlab {
namespace {

__global__ void write_first(int* values) { values[0] = 7; }

// Broken whatever the timing: it hands out every ticket twice.
__global__ void halved_tickets(int* counter, int* returned) {
  returned[threadIdx.x] = atomicAdd(counter, 1) / 2;
}

TEST(DeviceBuffer, UnwrittenOutputsArePoison) {
  const DeviceBuffer<int> values("values", 2);
  write_first<<<1, 1>>>(values.get());
  finish_launch();
  EXPECT_EQ(values.to_host(), (std::vector{7, poison<int>}));
}

TEST(DeviceBuffer, MayBeEmpty) { EXPECT_TRUE(DeviceBuffer<int>("none", 0).to_host().empty()); }

TEST(DeviceBuffer, ASizeThatOverflowsIsRefused) {
  EXPECT_THROW(DeviceBuffer<int>("huge", SIZE_MAX / 2), CudaError);
}

TEST(Launch, ABadConfigurationIsReported) {
  const DeviceBuffer<int> values("values", 1);
  write_first<<<1, 2048>>>(values.get());
  EXPECT_THROW(finish_launch(), CudaError);
}

TEST(Launch, GoldRejectsABrokenKernel) {
  const DeviceValue counter("counter", 0);
  const DeviceBuffer<int> returned("returned", 64);
  halved_tickets<<<1, 64>>>(counter.get(), returned.get());
  finish_launch();
  EXPECT_TRUE(gold::explain(0, returned.to_host(), counter.to_host(), gold::Op::add, 1));
}

}  // namespace
}  // namespace atomlab
