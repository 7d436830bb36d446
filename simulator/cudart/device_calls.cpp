// Choosing the device, its limits and settings, its errors, and resetting it.

#include "cudart/allocations.hpp"
#include "cudart/errors.hpp"
#include "cudart/kernels.hpp"
#include "cudart/modules.hpp"
#include "cudart/streams.hpp"
#include "cudart/timeline.hpp"

namespace atomlab::sim {
namespace {

// What the program may set and read back. The flags and the cache's split change only speed, and
// host memory is always mapped.
struct Preferences {
  unsigned flags = 0;
  cudaFuncCache cache = cudaFuncCachePreferNone;
  std::map<cudaLimit, std::size_t> limits;
};
Preferences& preferences() { return the<Preferences>(); }

std::size_t limit_of(cudaLimit limit) {
  if (const std::optional<std::size_t> value = limit_set(limit)) return *value;
  switch (limit) {
    case cudaLimitStackSize: return 1024;
    case cudaLimitPrintfFifoSize: return 1 << 20;
    case cudaLimitMallocHeapSize: return 8 << 20;
    case cudaLimitDevRuntimePendingLaunchCount: return 2048;
    case cudaLimitMaxL2FetchGranularity: return 64;
    case cudaLimitPersistingL2CacheSize: return 0;
    default: throw CallFailed{cudaErrorUnsupportedLimit};
  }
}

// Launches read the sizes of the stack and the heap. No output of printf is ever lost, and the
// other limits are about speed or dynamic parallelism.
cudaError_t set_limit(cudaLimit limit, std::size_t value) {
  limit_of(limit);
  need(limit != cudaLimitStackSize || value <= std::size_t{512} << 10);
  need(limit != cudaLimitMallocHeapSize || !simulator().memory().has_used_heap());
  preferences().limits[limit] = value;
  return cudaSuccess;
}

cudaError_t set_flags(unsigned flags) {
  need((flags & ~cudaDeviceMask) == 0);
  preferences().flags = flags;
  return cudaSuccess;
}

cudaError_t synchronise_device() {
  streams().forbid_in_capture(false);
  timeline().wait_for_all();
  return cudaSuccess;
}

// The pools' memory stays, and so does the error of a kernel that has faulted.
cudaError_t reset() {
  for (const TaskPointer& task : work_queue().unwaited()) work_queue().finish(*task);
  if (errors().sticky() != cudaSuccess) return cudaSuccess;
  timeline().wait_for_all();
  allocations().reset();
  modules().reset();
  simulator().memory().clear_heap();
  preferences() = {};
  return cudaSuccess;
}

cudaError_t choose_device(int device) {
  need_device(device);
  return cudaSuccess;
}

// There is no other device to be a peer.
void add_peer_calls(Calls& calls) {
  calls.cudaDeviceCanAccessPeer = [](int* can, int device, int peer) {
    need_device(device | peer);
    return answer(can, 0);
  };
  calls.cudaDeviceEnablePeerAccess = [](int peer, unsigned) {
    return peer == 0 ? cudaErrorPeerAccessUnsupported : cudaErrorInvalidDevice;
  };
  calls.cudaDeviceDisablePeerAccess = [](int peer) {
    return peer == 0 ? cudaErrorPeerAccessNotEnabled : cudaErrorInvalidDevice;
  };
  calls.cudaDeviceGetP2PAttribute = [](auto...) { return cudaErrorInvalidDevice; };
}

}  // namespace

std::optional<std::size_t> limit_set(cudaLimit limit) {
  const auto& limits = preferences().limits;
  return limits.contains(limit) ? std::optional(limits.at(limit)) : std::nullopt;
}

void add_device_calls(Calls& calls) {
  calls.cudaGetDeviceCount = [](int* n) { return answer(n, 1); };
  calls.cudaGetDevice = [](int* n) { return answer(n, 0); };
  calls.cudaChooseDevice = [](int* n, auto) { return answer(n, 0); };
  calls.cudaSetDevice = choose_device;
  calls.cudaInitDevice = [](int device, unsigned device_flags, unsigned flags) {
    need_device(device);
    return flags == cudaInitDeviceFlagsAreValid ? set_flags(device_flags) : cudaSuccess;
  };
  calls.cudaSetValidDevices = [](int* devices, int count) {
    for (int n = 0; n < count; ++n) need_device(devices[n]);
    return cudaSuccess;
  };
  calls.cudaDriverGetVersion = [](int* n) { return answer(n, CUDART_VERSION); };
  add_peer_calls(calls);

  calls.cudaDeviceSynchronize = synchronise_device;
  calls.cudaDeviceReset = reset;
  calls.cudaGetLastError = [] { return errors().take_last(); };
  calls.cudaPeekAtLastError = [] { return errors().last(); };

  calls.cudaDeviceSetLimit = set_limit;
  calls.cudaDeviceGetLimit = [](std::size_t* value, cudaLimit limit) {
    return answer(value, limit_of(limit));
  };
  calls.cudaSetDeviceFlags = set_flags;
  calls.cudaGetDeviceFlags = [](unsigned* flags) {
    return answer(flags, preferences().flags | cudaDeviceMapHost);
  };
  calls.cudaDeviceSetCacheConfig = [](cudaFuncCache cache) {
    return answer(&preferences().cache, cache);
  };
  calls.cudaDeviceGetCacheConfig = [](cudaFuncCache* cache) {
    return answer(cache, preferences().cache);
  };
  calls.cudaDeviceGetSharedMemConfig = []<class Banks>(Banks* banks) {
    return answer(banks, Banks(1));  // four bytes wide
  };
  // Banks, caches and profilers change no result.
  calls.cudaDeviceSetSharedMemConfig = succeed;
  calls.cudaCtxResetPersistingL2Cache = succeed;
  calls.cudaProfilerStart = succeed;
  calls.cudaProfilerStop = succeed;
#ifdef ATOMLAB_HAS_cudaThreadSynchronize
  calls.cudaThreadSynchronize = synchronise_device;
  calls.cudaThreadExit = reset;
#endif
}

}  // namespace atomlab::sim
