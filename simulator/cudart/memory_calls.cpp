// Allocating, registering and freeing memory, and asking what a pointer is.

#include <utility>

#include "cudart/allocations.hpp"
#include "cudart/modules.hpp"
#include "cudart/streams.hpp"
#include "cudart/timeline.hpp"

namespace atomlab::sim {
namespace {

cudaError_t allocate(void** pointer, std::size_t size, Allocation::Kind kind, unsigned flags = 0) {
  streams().forbid_in_capture();
  if (pointer == nullptr || size == 0) return answer(pointer, nullptr);
  Allocation& allocation = allocations().allocate(size, kind);
  allocation.flags = flags;
  return answer(pointer, std::bit_cast<void*>(allocation.region->base));
}

cudaError_t allocate_rows(void** pointer, std::size_t* pitch, std::size_t width, std::size_t rows) {
  std::size_t size = 0;
  need(pitch != nullptr);
  *pitch = (width + 511) / 512 * 512;
  need(!__builtin_mul_overflow(*pitch, rows, &size), cudaErrorMemoryAllocation);
  return allocate(pointer, size, Allocation::device);
}

cudaError_t allocate_slices(cudaPitchedPtr* memory, cudaExtent extent) {
  std::size_t rows = 0;
  need(memory != nullptr);
  need(!__builtin_mul_overflow(extent.height, extent.depth, &rows), cudaErrorMemoryAllocation);
  *memory = {.xsize = extent.width, .ysize = extent.height};
  return allocate_rows(&memory->ptr, &memory->pitch, extent.width, rows);
}

// Freeing waits for the whole device, unless the memory is a pool's.
template <Allocation::Kind... kinds>
cudaError_t release(void* pointer) {
  streams().forbid_in_capture();
  if (pointer == nullptr) return cudaSuccess;
  Allocation& allocation = allocations().to_free(pointer);
  need(is_one_of(allocation.kind, kinds...));
  if (const std::shared_ptr<GraphMemory> of_graph = allocation.of_graph.lock()) {
    need(std::exchange(allocation.while_live, {}) != nullptr);
    of_graph->region.freed = true;
  } else {
    if (!allocation.pool) timeline().wait_for_all();
    allocations().free(address_of(pointer));
  }
  note_news();
  return cudaSuccess;
}

// All host memory is portable and mapped, whatever the flags say.
cudaError_t register_memory(void* pointer, std::size_t size, unsigned flags) {
  const Word address = address_of(pointer);
  need(pointer != nullptr && size != 0 && flags < 16 && address < window::shared);
  streams().forbid_in_capture();
  if ((flags & cudaHostRegisterIoMemory) != 0)
    refuse_call(
        "the program registers memory with cudaHostRegisterIoMemory, which is not supported");
  allocations().adopt(pointer, size, flags);
  return cudaSuccess;
}

cudaError_t unregister_memory(void* pointer) {
  need(pointer != nullptr);
  need(simulator().region_at(address_of(pointer)) != nullptr, cudaErrorHostMemoryNotRegistered);
  return release<Allocation::registered>(pointer);
}

const Allocation& pinned_at(const void* pointer) {
  const Region* region = simulator().region_at(address_of(pointer));
  need(region != nullptr &&
       is_one_of(allocations().kind_of(*region), Allocation::pinned, Allocation::registered));
  return *allocations().find(region->base);
}

cudaError_t describe_pointer(cudaPointerAttributes* result, const void* pointer) {
  void* const same = const_cast<void*>(pointer);
  const Region* region = simulator().region_at(address_of(pointer));
  if (region == nullptr)
    return answer(result, cudaPointerAttributes{cudaMemoryTypeUnregistered, cudaInvalidDeviceId,
                                                nullptr, same});
  const Allocation::Kind kind = allocations().kind_of(*region);
  const cudaMemoryType type = kind == Allocation::device    ? cudaMemoryTypeDevice
                              : kind == Allocation::managed ? cudaMemoryTypeManaged
                                                            : cudaMemoryTypeHost;
  return answer(result,
                cudaPointerAttributes{type, 0, same, region->host_visible ? same : nullptr});
}

cudaError_t memory_info(std::size_t* free, std::size_t* total) {
  const std::size_t limit = simulator().settings().max_memory_mib << 20;
  offer(total, limit);
  offer(free, limit - std::min(limit, simulator().memory().bytes_in_use()));
  return cudaSuccess;
}

}  // namespace

void add_memory_calls(Calls& calls) {
  calls.cudaMalloc = [](void** p, std::size_t n) { return allocate(p, n, Allocation::device); };
  calls.cudaMallocHost = [](void** p, std::size_t n) { return allocate(p, n, Allocation::pinned); };
  calls.cudaHostAlloc = [](void** p, std::size_t n, unsigned flags) {
    need(flags < 8);  // all of it is portable and mapped, and write-combining only changes speed
    return allocate(p, n, Allocation::pinned, flags);
  };
  calls.cudaMallocManaged = [](void** p, std::size_t n, unsigned flags) {
    need(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);  // see managed_calls.cpp
    return allocate(p, n, Allocation::managed);
  };
  calls.cudaMallocPitch = allocate_rows;
  calls.cudaMalloc3D = allocate_slices;
  calls.cudaFree = release<Allocation::device, Allocation::managed>;
  calls.cudaFreeHost = [](void* p) {
    return p != nullptr ? release<Allocation::pinned>(p) : cudaSuccess;
  };
  calls.cudaHostRegister = register_memory;
  calls.cudaHostUnregister = unregister_memory;

  calls.cudaHostGetDevicePointer = [](void** p, void* host, unsigned flags) {
    pinned_at(host);
    need(flags == 0);
    return answer(p, host);
  };
  calls.cudaHostGetFlags = [](unsigned* flags, void* host) {
    return answer(flags, pinned_at(host).flags | cudaHostAllocMapped);
  };
  calls.cudaPointerGetAttributes = describe_pointer;
  calls.cudaGetSymbolAddress = [](void** p, const void* symbol) {
    return answer(p, std::bit_cast<void*>(modules().variable(symbol).base));
  };
  calls.cudaGetSymbolSize = [](std::size_t* size, const void* symbol) {
    return answer(size, modules().variable(symbol).size);
  };
  calls.cudaMemGetInfo = memory_info;
}

}  // namespace atomlab::sim
