#include "cudart/simulated_call.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "cudart/device.hpp"
#include "cudart/interruption.hpp"

namespace atomlab::sim {
namespace {

// The others fail, as on a GPU, once a kernel has faulted.
constexpr auto calls_that_need_no_context = std::to_array<std::string_view>(
    {"cudaPushCallConfiguration", "cudaPopCallConfiguration", "cudaGetKernel", "cudaGetLastError",
     "cudaPeekAtLastError", "cudaGetDevice", "cudaGetDeviceCount", "cudaGetDeviceProperties",
     "cudaDeviceGetAttribute", "cudaDriverGetVersion", "cudaDeviceReset"});

// The first part of a name that matches says what is out of scope.
constexpr auto topics = std::to_array<std::pair<const char*, const char*>>(
    {{"Graphics", "graphics"},
     {"GL", "graphics"},
     {"VDPAU", "graphics"},
     {"External", "other APIs' memory and semaphores"},
     {"NvSci", "other APIs' memory and semaphores"},
     {"Graph", "graphs that are built or changed node by node; stream capture works"},
     {"UserObject", "graphs that are built or changed node by node; stream capture works"},
     {"CaptureDependencies", "graphs that are built or changed node by node; stream capture works"},
     {"Texture", "textures and surfaces"},
     {"Surface", "textures and surfaces"},
     {"Array", "textures and surfaces"},
     {"ChannelDesc", "textures and surfaces"},
     {"Ipc", "memory that processes share"},
     {"PoolExport", "memory that processes share"},
     {"PoolImport", "memory that processes share"},
     {"Discard", "discarding managed memory"},
     {"MultiDevice", "several GPUs"}});

std::string why_refused(std::string_view name) {
  const auto topic = std::ranges::find_if(
      topics, [&](const auto& row) { return name.find(row.first) != name.npos; });
  return "the program calls " + std::string(name) +
         ", which is not supported: the simulator leaves out " +
         (topic == topics.end() ? "the driver's own interfaces" : topic->second);
}

}  // namespace

const Calls& simulated_calls() {
  static const Calls all = [] {
    Calls calls{};
    for (const auto add : {add_copy_calls, add_device_calls, add_graph_calls, add_kernel_calls,
                           add_launch_calls, add_managed_calls, add_memory_calls, add_pool_calls,
                           add_property_calls, add_stream_calls})
      add(calls);
    return calls;
  }();
  return all;
}

SimulatedCall::SimulatedCall(const Caller& caller, bool is_supported)
    : outer_(std::exchange(Device::caller, caller)) {
  Device& device = Device::get();
  device.mutex.lock();
  defer_interruption();
  if (!is_supported) device.refuse_call(why_refused(caller.name));
}

SimulatedCall::~SimulatedCall() {
  Device& device = Device::get();
  if (!allow_interruption()) device.refuse(Deadline{}.refusal("the program"));
  Device::caller = outer_;
  device.mutex.unlock();
}

cudaError_t SimulatedCall::begin() {
  Device& device = Device::get();
  device.enter_from_host();
  const std::string_view name = Device::caller.name;
  const bool needs_context = std::ranges::count(calls_that_need_no_context, name) == 0;
  if (needs_context || name == "cudaDeviceReset") device.flush_output();
  return needs_context ? device.sticky_error : cudaSuccess;
}

cudaError_t SimulatedCall::end(cudaError_t status) {
  Device& device = Device::get();
  const bool only_tells = status == cudaErrorNotReady || Device::caller.name.ends_with("LastError");
  if (status != cudaSuccess && !only_tells) device.note_failure(status);
  device.return_to_host();
  return status;
}

void SimulatedCall::refuse_or_rethrow() {
  try {
    throw;
  } catch (const CannotSimulate& error) {
    Device::get().refuse(error.refusal);
  } catch (const std::runtime_error& error) {
    Device::get().refuse({error.what()});
  } catch (const std::bad_alloc&) {
    Device::get().refuse({"the host ran out of memory"});
  }
}

}  // namespace atomlab::sim
