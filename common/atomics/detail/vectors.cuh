// Reading an array 16 bytes at a time, whatever its alignment and length.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace atomlab::atomics::detail {

template <class T>
struct Vector {
  static_assert(std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T>);
  // A type that does not tile 16 aligned bytes is read one item at a time.
  static constexpr bool is_wide = 16 % sizeof(T) == 0 && alignof(T) == sizeof(T);
  static constexpr int size = is_wide ? 16 / sizeof(T) : 1;

  // How many items lie between the last vector boundary and `address`.
  __host__ __device__ static std::size_t misalignment(const T* address) {
    return reinterpret_cast<std::uintptr_t>(address) / sizeof(T) % size;
  }

  // A streaming load tells the caches that the data will not be wanted again.
  template <bool streaming = false>
  __device__ static Vector load(const T* aligned) {
    Vector vector;
    if constexpr (is_wide) {
      const auto* wide = reinterpret_cast<const uint4*>(aligned);
      const uint4 bits = streaming ? __ldcs(wide) : __ldg(wide);
      memcpy(static_cast<void*>(&vector), &bits, sizeof bits);
    } else {
      vector.items[0] = *aligned;
    }
    return vector;
  }

  T items[size];
};

// The whole grid calls visit(item) once for each item. A block reads one contiguous tile at a time,
// with `depth` loads in flight for each of its `threads`.
template <int threads, int depth, class T, class Visit>
__device__ void for_each_item(const T* input, std::size_t n, Visit visit) {
  using V = Vector<T>;
  constexpr std::size_t tile = std::size_t{threads} * depth * V::size;
  const std::size_t to_boundary = (V::size - V::misalignment(input)) % V::size;
  const std::size_t head = to_boundary < n ? to_boundary : n;
  if (blockIdx.x == 0 && threadIdx.x < head) visit(input[threadIdx.x]);
  input += head;
  n -= head;

  std::size_t start = blockIdx.x * tile;
  for (; start + tile <= n; start += gridDim.x * tile) {
    V loaded[depth];
#pragma unroll
    for (int d = 0; d < depth; ++d) {
      loaded[d] = V::template load<true>(input + start + (d * threads + threadIdx.x) * V::size);
    }
#pragma unroll
    for (const V& vector : loaded) {
#pragma unroll
      for (const T& item : vector.items) visit(item);
    }
  }
  // One block is left at a ragged tile.
  if (start >= n) return;
  const unsigned whole = (n - start) / V::size;
  V loaded[depth]{};
#pragma unroll
  for (unsigned d = 0; d < depth; ++d) {
    if (d * threads + threadIdx.x < whole)
      loaded[d] = V::load(input + start + (d * threads + threadIdx.x) * V::size);
  }
#pragma unroll
  for (unsigned d = 0; d < depth && d * threads + threadIdx.x < whole; ++d) {
#pragma unroll
    for (const T& item : loaded[d].items) visit(item);
  }
  if (const std::size_t i = start + whole * V::size + threadIdx.x; i < n) visit(input[i]);
}

}  // namespace atomlab::atomics::detail
