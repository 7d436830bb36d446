// Hints about managed memory. Nothing moves, so they are only checked, and remembered for each
// allocation as a whole. Attaching memory to a stream or to the host restricts only a device
// without concurrent managed access, which this one has.

#include "cudart/allocations.hpp"
#include "cudart/streams.hpp"

namespace atomlab::sim {
namespace {

using Hints = std::map<cudaMemRangeAttribute, int>;

Hints& hints_for(const void* pointer, std::size_t size) {
  static auto& all = *new std::map<Word, Hints>;  // used during exit
  const Region* region = simulator().region_at(address_of(pointer));
  // The device deals in whole pages.
  need(region != nullptr && allocations().kind_of(*region) == Allocation::managed && size != 0 &&
       size < region->base + region->size - address_of(pointer) + host_page_bytes);
  return all[region->base];
}

int processor_at(int device) {
  if (device != cudaCpuDeviceId) need_device(device);
  return device;
}
[[maybe_unused]] int processor_at(const cudaMemLocation& place) {
  return processor_at(place.type == cudaMemLocationTypeDevice ? place.id : cudaCpuDeviceId);
}

// The last argument is the stream, in which this takes a place.
constexpr auto prefetch = [](const void* pointer, std::size_t size, auto place, auto... rest) {
  Hints& hints = hints_for(pointer, size);
  hints[cudaMemRangeAttributeLastPrefetchLocation] = processor_at(place);
  streams().submit(streams().at(std::get<cudaStream_t>(std::tuple(rest...))), {});
  return cudaSuccess;
};

constexpr auto advise = [](const void* pointer, std::size_t size, cudaMemoryAdvise advice,
                           auto place) {
  Hints& hints = hints_for(pointer, size);
  switch (advice) {
    case cudaMemAdviseSetReadMostly: hints[cudaMemRangeAttributeReadMostly] = 1; break;
    case cudaMemAdviseUnsetReadMostly: hints.erase(cudaMemRangeAttributeReadMostly); break;
    case cudaMemAdviseSetPreferredLocation:
      hints[cudaMemRangeAttributePreferredLocation] = processor_at(place);
      break;
    case cudaMemAdviseUnsetPreferredLocation:
      hints.erase(cudaMemRangeAttributePreferredLocation);
      break;
    case cudaMemAdviseSetAccessedBy:
      hints[cudaMemRangeAttributeAccessedBy] = processor_at(place);
      break;
    case cudaMemAdviseUnsetAccessedBy: hints.erase(cudaMemRangeAttributeAccessedBy); break;
    default: return cudaErrorInvalidValue;
  }
  return cudaSuccess;
};

cudaError_t get_hint(void* result, std::size_t bytes, cudaMemRangeAttribute attribute,
                     const void* pointer, std::size_t size) {
  const Hints& hints = hints_for(pointer, size);
  need(result != nullptr && bytes != 0 && bytes % sizeof(int) == 0);
  const bool is_processor = attribute > cudaMemRangeAttributeReadMostly &&
                            attribute <= cudaMemRangeAttributeLastPrefetchLocation;
  std::fill_n(static_cast<int*>(result), bytes / sizeof(int),
              is_processor ? cudaInvalidDeviceId : 0);
  return hints.contains(attribute) ? answer(static_cast<int*>(result), hints.at(attribute))
                                   : cudaSuccess;
}

}  // namespace

void add_managed_calls(Calls& calls) {
  calls.cudaMemPrefetchAsync = prefetch;
  calls.cudaMemAdvise = advise;
  calls.cudaMemRangeGetAttribute = get_hint;
  calls.cudaMemRangeGetAttributes = [](void** results, std::size_t* bytes,
                                       cudaMemRangeAttribute* attributes, std::size_t count,
                                       const void* pointer, std::size_t size) {
    for (std::size_t n = 0; n < count; ++n)
      get_hint(results[n], bytes[n], attributes[n], pointer, size);
    return cudaSuccess;
  };
  calls.cudaStreamAttachMemAsync = [](cudaStream_t on, void* pointer, std::size_t size,
                                      unsigned flags) {
    need(is_one_of(int(flags), cudaMemAttachGlobal, cudaMemAttachHost, cudaMemAttachSingle));
    hints_for(pointer, std::max<std::size_t>(size, 1));
    streams().submit(streams().at(on), {});
    return cudaSuccess;
  };
#ifdef ATOMLAB_HAS_cudaMemPrefetchAsync_v2
  calls.cudaMemPrefetchAsync_v2 = prefetch;
  calls.cudaMemAdvise_v2 = advise;
#endif
#ifdef ATOMLAB_HAS_cudaMemPrefetchBatchAsync
  calls.cudaMemPrefetchBatchAsync = [](void** pointers, std::size_t* sizes, std::size_t count,
                                       auto...) {
    for (std::size_t n = 0; n < count; ++n) hints_for(pointers[n], sizes[n]);
    return cudaSuccess;
  };
#endif
}

}  // namespace atomlab::sim
