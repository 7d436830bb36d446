// Atomic updates that CUDA does not have, built from compare-and-swap.
//
// Like atomicAdd, each is relaxed, has device scope unless told otherwise, and returns the value
// that it replaced. T is a 32- or 64-bit integer or floating-point type, in global or shared
// memory.
#pragma once

#include <cstdint>
#include <cstring>
#include <cuda/atomic>
#include <type_traits>

namespace atomlab::atomics {
namespace detail {

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class To, class From>
__host__ __device__ To bit_cast(From from) {
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

// Keeps an argument out of template deduction, so that fetch_mul(&a_double, 2) compiles.
template <class T>
using Same = std::enable_if_t<true, T>;

}  // namespace detail

// Replaces *address with update(*address). `update` may be called many times, so it must have no
// side effects. If it changes no bit, nothing is stored.
//
// The loop compares bits, not values: NaN != NaN would retry for ever, and -0 == +0 would take a
// failed swap for a successful one.
template <cuda::thread_scope scope = cuda::thread_scope_device, class T, class Update>
__device__ T fetch_update(T* address, Update update) {
  static_assert(std::is_trivially_copyable_v<T> && (sizeof(T) == 4 || sizeof(T) == 8));
  static_assert(alignof(T) == sizeof(T), "an atomic needs an address aligned to its size");
  using Bits = detail::Bits<T>;
  cuda::atomic_ref<Bits, scope> cell(*reinterpret_cast<Bits*>(address));
  Bits old = cell.load(cuda::memory_order_relaxed);
  while (true) {
    const T value = detail::bit_cast<T>(old);
    const auto wanted = detail::bit_cast<Bits>(static_cast<T>(update(value)));
    if (wanted == old || cell.compare_exchange_weak(old, wanted, cuda::memory_order_relaxed)) {
      return value;
    }
  }
}

// Integer products wrap around, as integer sums do in atomicAdd.
struct Multiply {
  template <class T>
  __host__ __device__ T operator()(T a, T b) const {
    if constexpr (std::is_integral_v<T>) {
      // NOLINTNEXTLINE(bugprone-misplaced-widening-cast): Bits<T> is as wide as T
      return static_cast<T>(static_cast<detail::Bits<T>>(a) * static_cast<detail::Bits<T>>(b));
    } else {
      return a * b;
    }
  }
};

// A NaN loses to any number, and -0 is less than +0, so the result is the same in any order.
template <bool wants_greater>
struct Extreme {
  template <class T>
  __host__ __device__ T operator()(T a, T b) const {
    if constexpr (std::is_floating_point_v<T>) {
      if (b != b) return a;  // NOLINT(misc-redundant-expression): true of NaN alone
      if (a != a) return b;  // NOLINT(misc-redundant-expression)
      if (a == b) return (detail::bit_cast<detail::Bits<T>>(a) == 0) == wants_greater ? a : b;
    }
    return (a > b) == wants_greater ? a : b;
  }
};
using Minimum = Extreme<false>;
using Maximum = Extreme<true>;

template <cuda::thread_scope scope = cuda::thread_scope_device, class T>
__device__ T fetch_mul(T* address, detail::Same<T> factor) {
  return fetch_update<scope>(address, [=](T value) { return Multiply{}(value, factor); });
}

// An integer divisor must not be 0. The lowest value divided by -1 wraps around to itself.
template <cuda::thread_scope scope = cuda::thread_scope_device, class T>
__device__ T fetch_div(T* address, detail::Same<T> divisor) {
  if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
    if (divisor == -1) return fetch_mul<scope>(address, divisor);
  }
  return fetch_update<scope>(address, [=](T value) { return value / divisor; });
}

// For floats and doubles. Integers have atomicMin and atomicMax, which need no loop.
template <cuda::thread_scope scope = cuda::thread_scope_device, class T>
__device__ T fetch_min(T* address, detail::Same<T> offer) {
  return fetch_update<scope>(address, [=](T value) { return Minimum{}(value, offer); });
}

template <cuda::thread_scope scope = cuda::thread_scope_device, class T>
__device__ T fetch_max(T* address, detail::Same<T> offer) {
  return fetch_update<scope>(address, [=](T value) { return Maximum{}(value, offer); });
}

// Several divisions of a 32-bit integer as one, so that a warp or a block can share one CAS loop.
//
// (x / a) / b equals x / (a * b) for integers, provided that a * b does not overflow. These take
// positive divisors only, and hold the product at 2^32, which sends every 32-bit x to 0 just as the
// true product would. There is no such rule for floats, which round after each division.
struct CombineDivisors {
  __host__ __device__ std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const {
    constexpr std::uint64_t limit = std::uint64_t{1} << 32;
    return a >= limit || b >= limit || a * b >= limit ? limit : a * b;
  }
};

template <cuda::thread_scope scope = cuda::thread_scope_device, class T>
__device__ T fetch_div_combined(T* address, std::uint64_t combined_divisor) {
  static_assert(std::is_integral_v<T> && sizeof(T) == 4);
  const auto divisor = static_cast<std::int64_t>(combined_divisor);
  return fetch_update<scope>(address, [=](T value) { return std::int64_t{value} / divisor; });
}

}  // namespace atomlab::atomics
