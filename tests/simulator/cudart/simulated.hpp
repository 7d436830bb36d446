// For tests of what only the simulator can tell, or that would end a GPU's context.
#pragma once

#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include "sim/simulator.hpp"
#include "support/causes.hpp"

namespace atomlab::test {

class Simulated : public testing::Test {
 protected:
  void SetUp() override {
    if (!sim::uses_simulator()) GTEST_SKIP() << "needs the simulator";
    sim::begin_record({});
  }
  void TearDown() override {
    if (sim::uses_simulator()) sim::begin_record({});
  }

  // Of the findings since the last call.
  static Causes take_causes() {
    cudaDeviceSynchronize();
    Causes causes = causes_in(sim::current_record().findings);
    sim::begin_record({});
    return causes;
  }
};

}  // namespace atomlab::test
