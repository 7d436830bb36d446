#include "support/gpu.hpp"

#include <gtest/gtest.h>

#include <iostream>

#include "harness/gpu_status.hpp"
#include "sim/simulator.hpp"

namespace atomlab::test {

int run_device_tests(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const std::string backend = argc == 2 ? argv[1] : "";
  if (backend == "sim") {
    sim::use_simulator(true);
  } else if (backend != "gpu") {
    std::cerr << "usage: " << argv[0] << " gpu|sim\n";
    return 2;
  } else if (const GpuStatus gpu = probe_gpu(); !gpu.usable()) {
    std::cout << "No GPU: " << gpu.problem() << ".\n";
    return gpu_required() ? 1 : 77;
  }
  return RUN_ALL_TESTS();
}

}  // namespace atomlab::test
