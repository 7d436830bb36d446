#include "harness/gpu_status.hpp"

#include <gtest/gtest.h>

#include "support/command.hpp"

namespace atomlab {
namespace {

void expect_diagnosis(const GpuStatus& status, const char* problem, const char* remedy) {
  EXPECT_FALSE(status.usable());
  EXPECT_CONTAINS(status.problem(), problem);
  EXPECT_CONTAINS(status.remedy(), remedy);
}

TEST(GpuStatus, NoDriver) {
  expect_diagnosis({cudaErrorInsufficientDriver, 0}, "no NVIDIA driver", "install its driver");
}
TEST(GpuStatus, OldDriver) {
  expect_diagnosis({cudaErrorInsufficientDriver, 11040}, "CUDA 11.4, older", "Update the driver");
  expect_diagnosis({cudaErrorUnsupportedPtxVersion, 12000}, "CUDA 12.0", "Update the driver");
}
TEST(GpuStatus, StubDriver) { expect_diagnosis({cudaErrorStubLibrary}, "stub", "LD_LIBRARY_PATH"); }
TEST(GpuStatus, NoDevice) {
  expect_diagnosis({cudaErrorNoDevice, 13000}, "no CUDA device", "CUDA_VISIBLE_DEVICES");
}
TEST(GpuStatus, NoCodeForThisGpu) {
  expect_diagnosis({cudaErrorNoKernelImageForDevice, 13000, "Tesla V100", 70},
                   "no code for the Tesla V100", "-DATOMLAB_ARCHITECTURES=70");
}

}  // namespace
}  // namespace atomlab
