// The wrappers that cannot be generated: those that call the real runtime even on the simulator,
// and those that do not return a cudaError_t.

#include "cudart/device.hpp"
#include "cudart/driver_guard.hpp"
#include "cudart/simulated_call.hpp"
#include "report/standalone.hpp"
#include "sim/simulator.hpp"

namespace atomlab::sim {
namespace {

void remember_symbol(void** handle, const void* host_address, const char* name) {
  Device& device = Device::get();
  device.symbols[host_address] = {&device.modules[handle], name};
}

// Only the real runtime has these texts. If there is a driver, asking for one starts it, and it
// points the __managed__ variables at its own copies.
const char* error_text(const char* (*real)(cudaError_t), cudaError_t error) {
  const OwnDriverUse own;
  if (!uses_simulator() || Device::is_in_host_function) return real(error);
  Device& device = Device::get();
  const std::scoped_lock lock(device.mutex);
  const char* text = real(error);
  for (const auto& [handle, module] : device.modules) module.point_host_at_managed_variables();
  return text;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker dictates these names.
extern "C" {

#define ATOMLAB_DECLARE_WRAPPER(symbol) decltype(::symbol) __real_##symbol, __wrap_##symbol

ATOMLAB_DECLARE_WRAPPER(cudaGetErrorName);
const char* __wrap_cudaGetErrorName(cudaError_t error) {
  return error_text(__real_cudaGetErrorName, error);
}

ATOMLAB_DECLARE_WRAPPER(cudaGetErrorString);
const char* __wrap_cudaGetErrorString(cudaError_t error) {
  return error_text(__real_cudaGetErrorString, error);
}

ATOMLAB_DECLARE_WRAPPER(__cudaPushCallConfiguration);
unsigned __wrap___cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared,
                                            cudaStream_t stream) {
  if (!uses_simulator()) return __real___cudaPushCallConfiguration(grid, block, shared, stream);
  return simulate_call({"cudaPushCallConfiguration"}, simulated_calls().push_configuration, grid,
                       block, shared, stream);
}

// Registration runs before main(), when no back end has been chosen, so both are told.
ATOMLAB_DECLARE_WRAPPER(__cudaRegisterFatBinary);
void** __wrap___cudaRegisterFatBinary(void* fatbin) {
  void** handle = __real___cudaRegisterFatBinary(fatbin);
  note_first_process();
  Device::get().modules[handle] = {fatbin};
  return handle;
}

ATOMLAB_DECLARE_WRAPPER(__cudaRegisterFunction);
void __wrap___cudaRegisterFunction(void** handle, const char* host, char* device, const char* name,
                                   int thread_limit, uint3* thread, uint3* block, dim3* block_size,
                                   dim3* grid_size, int* lanes) {
  remember_symbol(handle, host, name);
  __real___cudaRegisterFunction(handle, host, device, name, thread_limit, thread, block, block_size,
                                grid_size, lanes);
}

ATOMLAB_DECLARE_WRAPPER(__cudaRegisterVar);
void __wrap___cudaRegisterVar(void** handle, char* host, char* device, const char* name,
                              int is_extern, size_t size, int is_constant, int is_global) {
  remember_symbol(handle, host, name);
  __real___cudaRegisterVar(handle, host, device, name, is_extern, size, is_constant, is_global);
}

ATOMLAB_DECLARE_WRAPPER(__cudaRegisterManagedVar);
void __wrap___cudaRegisterManagedVar(void** handle, void** host, char* device, const char* name,
                                     int is_extern, size_t size, int is_constant, int is_global) {
  Device::get().modules[handle].managed[name] = host;
  __real___cudaRegisterManagedVar(handle, host, device, name, is_extern, size, is_constant,
                                  is_global);
}

// Called when the host first touches a __managed__ variable.
ATOMLAB_DECLARE_WRAPPER(__cudaInitModule);
char __wrap___cudaInitModule(void** handle) {
  if (!uses_simulator()) return __real___cudaInitModule(handle);
  const SimulatedCall call({"cudaInitModule"});
  Device& device = Device::get();
  try {
    device.load(device.modules[handle]);
  } catch (...) {
    SimulatedCall::refuse_or_rethrow();
  }
  return 1;
}

#undef ATOMLAB_DECLARE_WRAPPER
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace atomlab::sim
