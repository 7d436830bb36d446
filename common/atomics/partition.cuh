// Appending a whole array to one or several lists, at the speed of a copy.
//
// The order of the input is not kept. If it must be, use select_ordered.cuh or
// cub::DevicePartition.
#pragma once

#include "append.cuh"
#include "detail/launch.cuh"
#include "detail/vectors.cuh"

namespace atomlab::atomics {
namespace detail {

template <class T>
struct Tile {
  static_assert(std::is_trivially_default_constructible_v<T>, "items go through shared memory");
  static_assert(sizeof(T) <= 128, "append indices of items this large, not the items");
  static constexpr int threads = 256;
  static constexpr int vectors_wanted = (sizeof(T) <= 4 ? 16 : 64 / sizeof(T)) / Vector<T>::size;
  static constexpr int vectors = vectors_wanted > 0 ? vectors_wanted : 1;  // for each thread
  static constexpr int items_each = vectors * Vector<T>::size;
  static constexpr int items = threads * items_each;

  // Each thread stages a run of items. A gap after every 32 keeps those runs in different banks.
  __device__ static constexpr unsigned slot(unsigned index) { return index + index / 32; }
};

// Reserves `count` places for each lane of a full warp with one atomic, and returns the first.
__device__ inline unsigned reserve_by_warp(unsigned* total, unsigned count) {
  const unsigned lane = threadIdx.x % 32;
  unsigned end = count;
#pragma unroll
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const unsigned below = __shfl_up_sync(~0U, end, distance);
    if (lane >= distance) end += below;
  }
  unsigned first = 0;
  if (lane == 31) first = atomicAdd(total, end);
  return __shfl_sync(~0U, first, 31) + end - count;
}

// Tiles are counted from the vector boundary before `input`, so only the first and the last can be
// ragged. An item that is not there goes to list -1.
template <class T, class Classify>
__device__ void load_tile(const T* input, std::size_t size, Classify classify,
                          T (&items)[Tile<T>::items_each], int (&which)[Tile<T>::items_each]) {
  using V = Vector<T>;
  const std::size_t start = std::size_t{blockIdx.x} * Tile<T>::items - V::misalignment(input);
  const auto index = [&](int v) { return start + (v * Tile<T>::threads + threadIdx.x) * V::size; };
  if (start < size && size - start >= Tile<T>::items) {
#pragma unroll
    for (int v = 0; v < Tile<T>::vectors; ++v) {
      const V vector = V::load(input + index(v));
#pragma unroll
      for (int j = 0; j < V::size; ++j) items[v * V::size + j] = vector.items[j];
    }
#pragma unroll
    for (int j = 0; j < Tile<T>::items_each; ++j) which[j] = classify(items[j]);
    return;
  }
#pragma unroll
  for (int j = 0; j < Tile<T>::items_each; ++j) {
    const std::size_t i = index(j / V::size) + j % V::size;  // wraps around before the input
    items[j] = i < size ? input[i] : T{};
    which[j] = i < size ? classify(items[j]) : -1;
  }
}

// A block sorts its tile by list in shared memory, reserves room in each list with one global
// atomic, and copies each list's run out in whole cache lines.
template <class T, int n, class Classify>
__global__ void __launch_bounds__(Tile<T>::threads)
    partition_kernel(const T* input, std::size_t size, Lists<T, n> lists, Classify classify) {
  using Tile = Tile<T>;
  __shared__ T stage[Tile::slot(Tile::items)];
  __shared__ unsigned totals[n];
  __shared__ Count firsts[n];

  T items[Tile::items_each];
  int which[Tile::items_each];
  if (threadIdx.x < n) totals[threadIdx.x] = 0;
  load_tile(input, size, classify, items, which);
  __syncthreads();

  unsigned places[n];
#pragma unroll
  for (int k = 0; k < n; ++k) {
    unsigned count = 0;
#pragma unroll
    for (const int list : which) count += list == k ? 1 : 0;
    places[k] = reserve_by_warp(&totals[k], count);
  }
  wait_for_predecessor();
  __syncthreads();

  // The global atomic is in flight while the items are staged.
  Count first = 0;
  if (threadIdx.x < n && totals[threadIdx.x] > 0) {
    first = atomicAdd(lists[threadIdx.x].count, totals[threadIdx.x]);
  }
  unsigned run = 0;
#pragma unroll
  for (int k = 0; k < n; run += totals[k++]) {
    unsigned place = run + places[k];
#pragma unroll
    for (int j = 0; j < Tile::items_each; ++j) {
      if (which[j] == k) stage[Tile::slot(place++)] = items[j];
    }
  }
  if (threadIdx.x < n) firsts[threadIdx.x] = first;
  __syncthreads();

  run = 0;
#pragma unroll
  for (int k = 0; k < n; run += totals[k++]) {
    const List<T>& list = lists.list[k];
    if (firsts[k] >= list.capacity) continue;
    T* const out = list.items + firsts[k];
    const int fits = static_cast<int>(min(Count{totals[k]}, list.capacity - firsts[k]));
    const int into_line = reinterpret_cast<std::uintptr_t>(out) % 128 / sizeof(T);
    for (int i = static_cast<int>(threadIdx.x) - into_line; i < fits; i += Tile::threads) {
      if (i >= 0) out[i] = stage[Tile::slot(run + i)];
    }
  }
}

template <class T, int n>
struct ClearCounts {
  Lists<T, n> lists;
  __device__ void operator()(unsigned k) const { *lists[k].count = 0; }
};

template <class Keep>
struct KeepOrDrop {
  Keep keep;
  template <class T>
  __device__ int operator()(const T& item) {
    return keep(item) ? 0 : -1;
  }
};

}  // namespace detail

// Empties the lists, then appends each input item to list number classify(item), or to none if
// there is no such list. Afterwards each count is the number of items offered: if that is more than
// the capacity, the rest were dropped. The lists must not overlap the input.
template <class T, int n, class Classify>
cudaError_t partition(const T* input, std::size_t size, Lists<T, n> lists, Classify classify,
                      cudaStream_t stream = nullptr) {
  static_assert(n <= 32, "the work for each item grows with the number of lists");
  using Tile = detail::Tile<T>;
  const std::size_t span = size == 0 ? 0 : size + detail::Vector<T>::misalignment(input);
  return detail::clear_then_launch(
      detail::ClearCounts<T, n>{lists}, {1, n}, detail::partition_kernel<T, n, Classify>,
      {detail::divide_up(span, Tile::items), Tile::threads}, stream, input, size, lists, classify);
}

// The same for one list, of the items for which keep(item) is true.
template <class T, class Keep>
cudaError_t select(const T* input, std::size_t size, List<T> list, Keep keep,
                   cudaStream_t stream = nullptr) {
  return partition(input, size, Lists<T, 1>{{list}}, detail::KeepOrDrop<Keep>{keep}, stream);
}

}  // namespace atomlab::atomics
