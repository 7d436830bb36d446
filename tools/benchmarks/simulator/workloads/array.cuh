#pragma once

#include <numeric>
#include <stdexcept>
#include <vector>

#include "workloads.hpp"

namespace atomlab::bench {

inline void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

// The workloads must also build against older releases, so they use nothing of the harness.
template <class T>
class Array {
 public:
  explicit Array(std::size_t size) : size_(size) {
    check(cudaMalloc(&data_, size * sizeof(T)));
    check(cudaMemset(data_, 0, size * sizeof(T)));
  }
  explicit Array(const std::vector<T>& values) : size_(values.size()) {
    check(cudaMalloc(&data_, size_ * sizeof(T)));
    check(cudaMemcpy(data_, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { cudaFree(data_); }

  T* get() const { return data_; }
  std::vector<T> to_host() const {
    check(cudaGetLastError());
    std::vector<T> values(size_);
    check(cudaMemcpy(values.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};

// Whole numbers below `bound` in no simple order. As floats, their sums and products are exact.
template <class T>
std::vector<T> scattered(std::size_t count, unsigned bound) {
  std::vector<T> values(count);
  for (unsigned i = 0; i < count; ++i) values[i] = static_cast<T>((i * scatter >> 8) % bound);
  return values;
}

inline std::vector<unsigned> counting_numbers(unsigned count) {
  std::vector<unsigned> values(count);
  std::iota(values.begin(), values.end(), 0U);
  return values;
}

}  // namespace atomlab::bench
