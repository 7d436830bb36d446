// Selecting from a whole array in one pass, with the input's order kept.
//
// A tile's items go after those of all earlier tiles. Each tile publishes its own count at once,
// and adds up those before it until it meets one that already knows the total up to itself. This is
// called decoupled look-back.
#pragma once

#include <cuda/atomic>

#include "append.cuh"
#include "detail/launch.cuh"
#include "detail/vectors.cuh"

namespace atomlab::atomics {
namespace detail {

template <class T>
struct OrderedTile {
  static_assert(std::is_trivially_default_constructible_v<T>, "items go through shared memory");
  static_assert(sizeof(T) <= 128, "select indices of items this large, not the items");
  static constexpr int threads = 256;
  static constexpr int warps = threads / 32;
  static constexpr int vectors_wanted = (sizeof(T) <= 4 ? 32 : 128 / sizeof(T)) / Vector<T>::size;
  static constexpr int vectors = vectors_wanted > 0 ? vectors_wanted : 1;  // for each thread
  static constexpr int items_each = vectors * Vector<T>::size;
  static constexpr int items = threads * items_each;
};

// This many hide one another's waits. It caps their registers.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr int ordered_blocks_per_multiprocessor = 5;
#else
inline constexpr int ordered_blocks_per_multiprocessor = 2;
#endif

// A tile's status is one word, so that it needs no ordering: 0 until it is known, and then a count
// with one of these marks.
inline constexpr Count own_count = Count{1} << 62;
inline constexpr Count count_so_far = Count{1} << 63;

// The ticket counter, and then each tile's status. Many blocks poll these, and each has 32 bytes to
// itself, which is the unit in which the L2 cache serves them.
struct Progress {
  static constexpr std::size_t spacing = 4;
  Count* words;

  __device__ Count take_ticket() const { return atomicAdd(words, 1); }
  __device__ auto status(std::ptrdiff_t tile) const {
    return cuda::atomic_ref<Count, cuda::thread_scope_device>(words[(tile + 1) * spacing]);
  }
};

// A whole warp calls this, and looks at 32 tiles at a time. Each has a lower ticket, so it has
// started, and publishes its count without waiting for anything.
__device__ inline Count count_before(Progress progress, std::ptrdiff_t tile) {
  const unsigned lane = threadIdx.x % 32;
  Count sum = 0;
  for (unsigned complete = 0; complete == 0; tile -= 32) {
    const std::ptrdiff_t other = tile - 1 - lane;
    Count seen = other < 0 ? count_so_far : 0;
    while (seen == 0) seen = progress.status(other).load(cuda::memory_order_relaxed);
    complete = __ballot_sync(~0U, seen >= count_so_far);
    if ((complete & ((1U << lane) - 1)) == 0) sum += seen % own_count;
  }
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0U, sum, distance);
  return sum;
}

// Each warp takes a run of the tile, in rows of one vector for each lane. Returns a bit for each
// item that is kept. Tiles are counted from the vector boundary before `input`.
template <class T, class Keep>
__device__ unsigned load_in_order(const T* input, std::size_t size, std::size_t tile, Keep keep,
                                  T (&items)[OrderedTile<T>::items_each]) {
  using Tile = OrderedTile<T>;
  using V = Vector<T>;
  const std::ptrdiff_t start = tile * Tile::items - V::misalignment(input);
  const int own = (threadIdx.x / 32 * Tile::vectors * 32 + threadIdx.x % 32) * V::size;
  const int begin = start < 0 ? -start : 0, end = min(size - start, std::size_t{Tile::items});
  unsigned kept = 0;
  if (end - begin == Tile::items) {
#pragma unroll
    for (int v = 0; v < Tile::vectors; ++v) {
      const V vector = V::template load<true>(input + start + own + v * 32 * V::size);
#pragma unroll
      for (int j = 0; j < V::size; ++j) items[v * V::size + j] = vector.items[j];
    }
#pragma unroll
    for (int j = 0; j < Tile::items_each; ++j) {
      if (keep(items[j])) kept += 1U << j;
    }
    return kept;
  }
#pragma unroll
  for (int j = 0; j < Tile::items_each; ++j) {
    const int i = own + j / V::size * 32 * V::size + j % V::size;
    const bool is_there = i >= begin && i < end;
    items[j] = is_there ? input[start + i] : T{};
    if (is_there && keep(items[j])) kept += 1U << j;
  }
  return kept;
}

// For each row, how many items the warp keeps, and the lanes before this one. Several rows share a
// word, and so a shuffle.
template <int rows, int width>
class RowCounts {
 public:
  __device__ explicit RowCounts(unsigned kept) {
#pragma unroll
    for (int row = 0; row < rows; ++row)
      words_[row / per_word] += __popc(kept & ((1U << width) - 1) << row * width)
                                << row % per_word * bits;
#pragma unroll
    for (unsigned& word : words_) {
      const unsigned own = word;
#pragma unroll
      for (unsigned distance = 1; distance < 32; distance *= 2) {
        const unsigned below = __shfl_up_sync(~0U, word, distance);
        if (threadIdx.x % 32 >= distance) word += below;
      }
      totals_[&word - words_] = __shfl_sync(~0U, word, 31);
      word -= own;
    }
  }
  __device__ unsigned before_lane(int row) const { return field(words_, row); }
  __device__ unsigned total(int row) const { return field(totals_, row); }

 private:
  static constexpr int bits = 32 * width < 256 ? 8 : 16, per_word = 32 / bits;
  static constexpr int words = (rows + per_word - 1) / per_word;
  __device__ static unsigned field(const unsigned* from, int row) {
    return from[row / per_word] >> row % per_word * bits & ((1U << bits) - 1);
  }
  unsigned words_[words]{}, totals_[words]{};
};

// A tile waits for the slowest load among those before it. While much is being written, loads from
// memory vary far more than those from the L2 cache, so a block then fetches a later tile into it.
template <class T>
__device__ void prefetch_past(const T* input, std::size_t size, std::size_t tile) {
  constexpr std::size_t tile_bytes = OrderedTile<T>::items * sizeof(T), distance = 8 << 20,
                        line = 128;
  const std::size_t at = tile * tile_bytes + distance + threadIdx.x * line;
  if (threadIdx.x * line < tile_bytes && at < size * sizeof(T))
    asm volatile("prefetch.global.L2 [%0];" ::"l"(reinterpret_cast<const char*>(input) + at));
}

// In whole cache lines.
template <class T>
__device__ void copy_out(const T* stage, unsigned count, List<T> list, Count first) {
  if (first >= list.capacity) return;
  T* const out = list.items + first;
  const int fits = static_cast<int>(min(Count{count}, list.capacity - first));
  const int into_line = reinterpret_cast<std::uintptr_t>(out) % 128 / sizeof(T);
  for (int i = static_cast<int>(threadIdx.x) - into_line; i < fits; i += OrderedTile<T>::threads) {
    if (i >= 0) out[i] = stage[i];
  }
}

template <class T, class Keep>
__global__ void __launch_bounds__(OrderedTile<T>::threads, ordered_blocks_per_multiprocessor)
    select_ordered_kernel(const T* input, std::size_t size, List<T> list, Keep keep,
                          Progress progress) {
  using Tile = OrderedTile<T>;
  constexpr int width = Vector<T>::size;
  __shared__ T stage[Tile::items];
  __shared__ unsigned by_warp[Tile::warps], ticket;
  __shared__ Count first;

  const bool is_alone = gridDim.x == 1;  // then `progress` has not been cleared, and is not used
  const auto publish = [&](std::size_t tile, Count status) {
    if (!is_alone) progress.status(tile).store(status, cuda::memory_order_relaxed);
  };
  wait_for_predecessor();
  if (threadIdx.x == 0) ticket = is_alone ? 0 : progress.take_ticket();
  __syncthreads();
  const std::size_t tile = ticket;

  T items[Tile::items_each];
  const unsigned kept = load_in_order(input, size, tile, keep, items);
  const RowCounts<Tile::vectors, width> rows(kept);
  unsigned in_warp = 0;
#pragma unroll
  for (int row = 0; row < Tile::vectors; ++row) in_warp += rows.total(row);
  if (threadIdx.x % 32 == 0) by_warp[threadIdx.x / 32] = in_warp;
  __syncthreads();

  unsigned total = 0, before_row = 0;
#pragma unroll
  for (unsigned warp = 0; warp < Tile::warps; total += by_warp[warp++]) {
    if (warp == threadIdx.x / 32) before_row = total;
  }
  if (threadIdx.x == 0) publish(tile, own_count | total);
  if (total > Tile::items / 4) prefetch_past(input, size, tile);
#pragma unroll
  for (int row = 0; row < Tile::vectors; before_row += rows.total(row++)) {
    T* place = stage + before_row + rows.before_lane(row);
#pragma unroll
    for (int j = row * width; j < (row + 1) * width; ++j) {
      if ((kept >> j & 1) != 0) *place++ = items[j];
    }
  }

  if (threadIdx.x < 32) {
    const Count before = count_before(progress, tile);
    if (threadIdx.x == 0) {
      publish(tile, count_so_far | (before + total));
      if (tile == gridDim.x - 1) *list.count = before + total;
      first = before;
    }
  }
  __syncthreads();
  copy_out(stage, total, list, first);
}

struct ClearProgress {
  Progress progress;
  std::size_t tiles;
  __device__ void operator()(unsigned thread) const {
    for (std::size_t n = std::size_t{blockIdx.x} * blockDim.x + thread; n <= tiles;
         n += gridDim.x * blockDim.x)
      progress.words[n * Progress::spacing] = 0;
  }
};

}  // namespace detail

// How many words of scratch memory select_ordered needs for so many items.
template <class T>
constexpr std::size_t select_ordered_scratch(std::size_t size) {
  return (size / detail::OrderedTile<T>::items + 3) * detail::Progress::spacing;
}

// Fills the list with the items for which keep(item) is true, in the order of the input. Afterwards
// the count is the number of those: if that is more than the capacity, the last were dropped. The
// list must not overlap the input. The scratch memory needs no initialising.
template <class T, class Keep>
cudaError_t select_ordered(const T* input, std::size_t size, List<T> list, Keep keep,
                           Count* scratch, cudaStream_t stream = nullptr) {
  using Tile = detail::OrderedTile<T>;
  const std::size_t tiles =
      detail::divide_up(size + detail::Vector<T>::misalignment(input), Tile::items);
  const detail::Progress progress{scratch};
  const auto kernel = detail::select_ordered_kernel<T, Keep>;
  if (tiles <= 1)
    return detail::launch(kernel, {1, Tile::threads}, stream, input, size, list, keep, progress);
  return detail::clear_then_launch(
      detail::ClearProgress{progress, tiles}, {detail::divide_up(tiles, 1024), 256}, kernel,
      {tiles, Tile::threads}, stream, input, size, list, keep, progress);
}

}  // namespace atomlab::atomics
