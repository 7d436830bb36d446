#include "harness/gpu_status.hpp"

#include <cstdlib>
#include <string_view>

#include "harness/own_kernels.hpp"
#include "sim/simulator.hpp"

namespace atomlab {
namespace {

struct Diagnosis {
  std::string problem;
  std::string remedy;
};

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

Diagnosis diagnose(const GpuStatus& gpu) {
  const std::string capability = std::to_string(gpu.compute_capability);
  if (gpu.error == cudaErrorStubLibrary) {
    return {"the CUDA driver that was loaded is the toolkit's stub",
            "Take the stubs folder out of LD_LIBRARY_PATH."};
  }
  if (gpu.driver_version == 0) {
    return {"no NVIDIA driver is installed",
            "If this machine has an NVIDIA GPU, install its driver; nvidia-smi should list it."};
  }
  switch (gpu.error) {
    case cudaErrorInsufficientDriver:
    case cudaErrorUnsupportedPtxVersion:
      return {"the driver supports CUDA " + version_text(gpu.driver_version) +
                  ", older than the toolkit's " + version_text(CUDART_VERSION),
              "Update the driver, or build with a toolkit no newer than it."};
    case cudaErrorNoDevice:
      return {"the driver sees no CUDA device",
              "Check nvidia-smi and CUDA_VISIBLE_DEVICES; start a container with --gpus all."};
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
      return {"this executable has no code for the " + gpu.name + " (sm_" + capability + ")",
              "Configure with -DATOMLAB_ARCHITECTURES=" + capability +
                  " and build again. The lessons need sm_70, and CUDA 13 needs sm_75."};
    default:
      return {std::string("CUDA did not start: ") + cudaGetErrorString(gpu.error),
              "Check that nvidia-smi works and that the GPU is free."};
  }
}

}  // namespace

std::string GpuStatus::problem() const { return diagnose(*this).problem; }
std::string GpuStatus::remedy() const { return diagnose(*this).remedy; }

GpuStatus probe_gpu() {
  sim::use_simulator(false);
  GpuStatus status;
  int devices = 0;
  cudaDeviceProp properties{};
  cudaFuncAttributes attributes{};
  const auto succeeds = [&](cudaError_t error) { return (status.error = error) == cudaSuccess; };
  if (succeeds(cudaDriverGetVersion(&status.driver_version)) &&
      succeeds(cudaGetDeviceCount(&devices)) && succeeds(cudaGetDeviceProperties(&properties, 0))) {
    status.name = properties.name;
    status.compute_capability = 10 * properties.major + properties.minor;
    succeeds(cudaFuncGetAttributes(&attributes, detail::empty_kernel()));
  }
  return status;
}

bool gpu_required() {
  const char* value = std::getenv("ATOMLAB_REQUIRE_GPU");
  return value != nullptr && std::string_view(value) == "1";
}

}  // namespace atomlab
