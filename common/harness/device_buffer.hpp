#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "gold/poison.hpp"
#include "harness/cuda_check.hpp"

namespace atomlab {

// How a trace should print an element.
enum class ElementKind { unknown, floating, signed_integer, unsigned_integer };
template <class T>
inline constexpr ElementKind element_kind = std::is_floating_point_v<T> ? ElementKind::floating
                                            : !std::is_integral_v<T>    ? ElementKind::unknown
                                            : std::is_signed_v<T> ? ElementKind::signed_integer
                                                                  : ElementKind::unsigned_integer;

// Poisoned device memory that frees itself. Reports call it by its name.
class DeviceBytes {
 public:
  DeviceBytes(const std::string& name, std::size_t count, std::size_t element_size,
              ElementKind kind = ElementKind::unknown);
  void* get() const { return memory_.get(); }

 private:
  struct Free {
    void operator()(void* memory) const noexcept;
  };
  std::unique_ptr<void, Free> memory_;
};

// Has reports call memory from another source, such as cudaMallocHost, by this name.
void name_memory(const void* memory, const std::string& name, std::size_t element_size);

template <class T>
class DeviceBuffer {
 public:
  // An output: `count` elements, all poison until a kernel writes them.
  DeviceBuffer(const std::string& name, std::size_t count)
      : bytes_(name, count, sizeof(T), element_kind<T>), count_(count) {}

  // An input: a copy of `values`.
  DeviceBuffer(const std::string& name, const std::vector<T>& values)
      : DeviceBuffer(name, values.size()) {
    check(cudaMemcpy(get(), values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice),
          "copying to the device");
  }

  T* get() const { return static_cast<T*>(bytes_.get()); }
  operator T*() const { return get(); }  // so that a kernel takes the buffer itself
  std::size_t size() const { return count_; }
  void poison() const { check(cudaMemset(get(), poison_byte, count_ * sizeof(T)), "poisoning"); }

  std::vector<T> to_host() const {
    std::vector<T> values(count_);
    check(cudaMemcpy(values.data(), get(), count_ * sizeof(T), cudaMemcpyDeviceToHost),
          "copying from the device");
    return values;
  }

 private:
  DeviceBytes bytes_;
  std::size_t count_;
};

// One variable in device memory.
template <class T>
class DeviceValue {
 public:
  DeviceValue(const std::string& name, T value) : buffer_(name, std::vector<T>{value}) {}
  T* get() const { return buffer_.get(); }
  operator T*() const { return get(); }
  T to_host() const { return buffer_.to_host().front(); }

 private:
  DeviceBuffer<T> buffer_;
};

}  // namespace atomlab
