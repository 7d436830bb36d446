// One call of scatter_add: its arguments, its scratch memory, and where it keeps each bin's sum.
//
// A cell is one band's sum for one bin. If all bins share their bands, a wide range of values needs
// many cells for each bin, and adding to cells that do not fit in the L2 cache is slow. Each bin
// can have bands of its own instead, from its own greatest exponent down, for the price of one more
// pass over the pairs. A bin with few pairs then seldom needs more than its first.
#pragma once

#include "exact_sum.cuh"
#include "survey.cuh"
#include "vectors.cuh"

namespace atomlab::atomics::detail {

inline constexpr int scatter_threads = 1024;
inline constexpr int most_surveys = 512;

// This does not depend on the GPU, since the plan must not.
inline constexpr std::size_t cheap_cells = 1 << 21;

struct ScatterPlan {
  Bands bands;
  bool is_by_bin;  // then each bin uses bands.from(its own greatest exponent)
};

// The start of the scratch memory. The cells follow, one band after another.
struct ScatterHeader {
  ScatterPlan plan;
  char padding[128 - sizeof(ScatterPlan)];  // so that the cells start on a cache line
  Survey surveys[most_surveys];
};

// Until a bin's sum is stored, its place in `sums` holds its leader: the pair with the greatest
// exponent, or 0 if it has none. The exponent is the top byte, so that atomicMax finds it.
struct Leader {
  static constexpr unsigned indices = 1 << 24;
  unsigned word;

  __device__ static Leader of(int exponent, unsigned index) { return {exponent * indices + index}; }
  __device__ int exponent() const { return word / indices; }
  __device__ unsigned index() const { return word % indices; }  // only of a sparse job
};

template <class Key>
struct Scatter {
  const Key* keys;
  const float* values;
  std::size_t size;
  unsigned* sums;  // the floats' bits
  unsigned bins;
  ScatterHeader* header;
  int width;  // of a band
  bool is_exact;
  // With far more bins than pairs, a bin's cells are at its leader's index, and not at its own. The
  // bins that no pair names then need none.
  bool is_sparse;
  std::size_t few_cells;   // so many cost little, however the values are spread over them
  std::size_t most_cells;  // that the scratch memory holds

  __host__ __device__ unsigned cells_in_band() const { return is_sparse ? size : bins; }
  __device__ unsigned bin_at(unsigned place) const { return is_sparse ? keys[place] : place; }
  __device__ Sum* cells() const { return reinterpret_cast<Sum*>(header + 1); }

  // A plan by bin keeps a byte after its cells for each place: its leader's exponent, or else 0.
  __device__ unsigned char* leading_exponents(const Bands& bands) const {
    return reinterpret_cast<unsigned char*>(cells() + std::size_t{cells_in_band()} * bands.count);
  }
  // Such a plan has a single band.
  __device__ bool packs_leaders(const ScatterPlan& plan) const {
    return plan.is_by_bin && !is_sparse;
  }

  __host__ __device__ bool fits(int bands, std::size_t room) const {
    return std::size_t{cells_in_band()} * bands <= room;
  }
  bool may_be_by_bin() const {
    return is_sparse || !(is_exact || fits(most_bands(width), few_cells));
  }

  // Every plan gives the exact sums, except one that has a single band for a wider range.
  __device__ ScatterPlan plan_for(const Survey& survey) const {
    const Bands all = survey.range.bands(width), single{width, 0, 1, 1};
    if (is_sparse)
      return {is_exact || fits(all.finite, few_cells) ? all.from(all.top) : single, true};
    if (all.finite == 1 || fits(all.count, few_cells)) return {all, false};
    // If one band takes nearly all the values, the others cost only their clearing and reading.
    const Bands centred = survey.centred_bands(width);
    if (survey.is_clustered(width) && fits(centred.count, most_cells)) return {centred, false};
    return {is_exact ? all : single, !is_exact};
  }
};

struct Pair {
  unsigned index;
  unsigned key;
  float value;
};

// The grid calls visit(pair, look_up(pair)) for each pair. Each block takes one stretch of them, in
// which sorted keys are few. A thread takes `depth` times four neighbours, and looks them all up
// before it visits any, so that those loads overlap.
template <int depth, class Key, class LookUp, class Visit>
__device__ void for_each_pair(const Scatter<Key>& job, LookUp look_up, Visit visit) {
  const unsigned head = min(job.size, (4 - Vector<float>::misalignment(job.values)) % 4);
  const unsigned vectors = (job.size - head) / 4;
  const bool keys_line_up = Vector<Key>::misalignment(job.keys + head) == 0;
  const unsigned share = (vectors + gridDim.x * 32 - 1) / (gridDim.x * 32) * 32;
  const unsigned end = min(vectors, (blockIdx.x + 1) * share);
  for (unsigned v = blockIdx.x * share + threadIdx.x; v < end; v += depth * scatter_threads) {
    const auto is_there = [&](int d) { return v + d * scatter_threads < end; };
    const auto start_of = [&](int d) { return head + 4 * (v + d * scatter_threads); };
    Vector<float> values[depth]{};
    Vector<Key> keys[depth]{};
#pragma unroll
    for (int d = 0; d < depth && is_there(d); ++d) {
      const Key* const at = job.keys + start_of(d);
      values[d] = Vector<float>::load<true>(job.values + start_of(d));
      keys[d] = keys_line_up ? Vector<Key>::template load<true>(at)
                             : Vector<Key>{{at[0], at[1], at[2], at[3]}};
    }
    const auto pair = [&](int j) {
      return Pair{start_of(j / 4) + j % 4, unsigned(keys[j / 4].items[j % 4]),
                  values[j / 4].items[j % 4]};
    };
    Leader found[4 * depth]{};
#pragma unroll
    for (int j = 0; j < 4 * depth && is_there(j / 4); ++j) found[j] = look_up(pair(j));
#pragma unroll
    for (int j = 0; j < 4 * depth && is_there(j / 4); ++j) visit(pair(j), found[j]);
  }
  if (blockIdx.x == 0 && threadIdx.x < job.size - 4 * vectors) {  // those outside the vectors
    const unsigned i = threadIdx.x < head ? threadIdx.x : threadIdx.x + 4 * vectors;
    const Pair pair{i, unsigned(job.keys[i]), job.values[i]};
    visit(pair, look_up(pair));
  }
}

template <int depth, class Key, class Visit>
__device__ void for_each_pair(const Scatter<Key>& job, Visit visit) {
  for_each_pair<depth>(
      job, [](const Pair&) { return Leader{}; }, [&](const Pair& pair, Leader) { visit(pair); });
}

}  // namespace atomlab::atomics::detail
