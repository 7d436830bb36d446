#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "harness/device_buffer.hpp"

namespace atomlab::test {

// Launches a kernel that writes one int for each thread, and compares those with expected(thread).
template <class Expected>
void expect_each_thread(void (*kernel)(int*), dim3 grid, dim3 block, Expected expected,
                        std::size_t shared_bytes = 0) {
  std::vector<int> wanted(grid.x * grid.y * grid.z * block.x * block.y * block.z);
  for (int thread = 0; int& value : wanted) value = expected(thread++);
  const DeviceBuffer<int> out("out", wanted.size());
  kernel<<<grid, block, shared_bytes>>>(out.get());
  finish_launch();
  EXPECT_EQ(out.to_host(), wanted);
}

}  // namespace atomlab::test
