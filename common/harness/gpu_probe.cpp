#include "harness/gpu_status.hpp"
#include "harness/own_kernels.hpp"
#include "sim/simulator.hpp"

namespace atomlab {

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

}  // namespace atomlab
