#include "harness/device_buffer.hpp"

#include <algorithm>

#include "sim/simulator.hpp"

namespace atomlab {

DeviceBytes::DeviceBytes(const std::string& name, std::size_t count, std::size_t element_size,
                         ElementKind kind) {
  const std::string action = "allocating " + name;
  std::size_t size = 0;
  if (__builtin_mul_overflow(count, element_size, &size)) {
    throw CudaError(cudaErrorMemoryAllocation, action);
  }
  void* memory = nullptr;
  check(cudaMalloc(&memory, std::max<std::size_t>(size, 1)), action.c_str());
  memory_.reset(memory);
  std::optional<sim::Type> type;
  if (kind != ElementKind::unknown) {
    type = sim::Type{kind == ElementKind::floating         ? sim::Type::ieee
                     : kind == ElementKind::signed_integer ? sim::Type::signed_int
                                                           : sim::Type::unsigned_int,
                     static_cast<std::uint8_t>(8 * element_size)};
  }
  sim::name_allocation(memory, name, poison_byte, element_size, type);
  check(cudaMemset(memory, poison_byte, size), "poisoning an output");
}

// cudaFree fails only by repeating an earlier error, which a check has already thrown.
void DeviceBytes::Free::operator()(void* memory) const noexcept { cudaFree(memory); }

void name_memory(const void* memory, const std::string& name, std::size_t element_size) {
  sim::name_allocation(memory, name, {}, element_size);
}

}  // namespace atomlab
