#include <algorithm>
#include <cmath>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

#include "atomics/scatter_add.cuh"
#include "bench.hpp"
#include "harness/device_buffer.hpp"

namespace atomlab::bench {
namespace {

using atomics::Accuracy;

enum class Keys { uniform, zipf, sorted };

// Wide values spread over 200 powers of two. An outlier is one value of 1e20 among normal ones.
enum class Values { normal, wide, outlier };

struct Case {
  int key_bits;
  Keys keys;
  Values values = Values::normal;

  std::string name() const {
    const char* kind = keys == Keys::uniform ? "uniform" : keys == Keys::zipf ? "zipf" : "sorted";
    const char* spread = values == Values::normal ? ""
                         : values == Values::wide ? ", wide"
                                                  : ", outlier";
    return "2^" + std::to_string(key_bits) + " bins, " + kind + spread;
  }
};

__device__ unsigned noise(unsigned x) {
  for (int round = 0; round < 3; ++round) x = (x ^ x >> 16) * 0x2C9277B5;
  return x ^ x >> 16;
}
__device__ float fraction(unsigned x) { return ((noise(x) >> 9) + 0.5F) * 0x1p-23F; }

// Zipf's key of rank r has a share near 1 / r, and the ranks are spread over the bins.
__global__ void make_pairs(unsigned* keys, float* values, std::size_t n, Case c) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x, bins = 1U << c.key_bits;
  const auto rank = static_cast<unsigned>(exp2f(c.key_bits * fraction(3 * i)));
  keys[i] = c.keys == Keys::uniform ? noise(3 * i) % bins
            : c.keys == Keys::zipf  ? rank * 0x9E3779B1 % bins
                                    : i * std::size_t{bins} / n;
  const float scale = c.values == Values::wide ? exp2f(200 * fraction(3 * i + 2) - 100) : 1;
  values[i] =
      c.values == Values::outlier && i == n / 2 ? 1e20F : normcdfinvf(fraction(3 * i + 1)) * scale;
}

__global__ void add_plainly(const unsigned* keys, const float* values, float* sums) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&sums[keys[i]], values[i]);
}

class Gold {
 public:
  Gold(const std::vector<unsigned>& keys, const std::vector<float>& values, std::size_t bins)
      : bins_(bins), size_(keys.size()) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      Bin& bin = bins_[keys[i]];
      bin = {bin.sum + values[i], bin.magnitude + std::abs(values[i]), bin.count + 1};
    }
  }

  // With no accuracy, the sums may have been rounded at each step. Gold's own round too.
  Problem check(const std::vector<float>& sums, std::optional<Accuracy> accuracy) const {
    for (std::size_t k = 0; k < bins_.size(); ++k) {
      const auto [sum, magnitude, count] = bins_[k];
      const double each = !accuracy ? 0x1p-23 : *accuracy == Accuracy::exact ? 0 : 0x1p-61 * size_;
      const double bound = 0x1p-24 * std::abs(sums[k]) + count * (each + 0x1p-52) * magnitude;
      if (std::isfinite(sums[k]) && std::abs(sums[k] - sum) <= bound) continue;
      return "bin " + std::to_string(k) + " is " + std::to_string(sums[k]) + ", but gold says " +
             std::to_string(sum);
    }
    return {};
  }

 private:
  struct Bin {
    double sum, magnitude, count;
  };
  std::vector<Bin> bins_;
  std::size_t size_;
};

// It leaves a list of the keys that occur, with their sums. Spreading those over the bins is not
// timed.
class SortAndReduce {
 public:
  SortAndReduce(const unsigned* keys, const float* values, std::size_t n, int key_bits)
      : keys_(keys),
        values_(values),
        n_(n),
        key_bits_(key_bits),
        scratch_("CUB's scratch", queue(nullptr, 0)) {}

  void run() const { queue(scratch_.get(), scratch_.size()); }

  std::vector<float> take_sums() const {
    std::vector<float> by_bin(std::size_t{1} << key_bits_);
    const std::vector<unsigned> found = found_.to_host();
    const std::vector<float> sums = sums_.to_host();
    for (int k = runs_.to_host()[0]; k-- > 0;) by_bin.at(found.at(k)) = sums[k];
    sums_.poison();
    return by_bin;
  }

 private:
  // With null, returns the size of the scratch memory.
  std::size_t queue(void* scratch, std::size_t size) const {
    std::size_t to_reduce = size;
    check(cub::DeviceRadixSort::SortPairs(scratch, size, keys_, sorted_keys_.get(), values_,
                                          sorted_values_.get(), n_, 0, key_bits_),
          "CUB");
    check(cub::DeviceReduce::ReduceByKey(scratch, to_reduce, sorted_keys_.get(), found_.get(),
                                         sorted_values_.get(), sums_.get(), runs_.get(),
                                         cuda::std::plus<>{}, n_),
          "CUB");
    return std::max(size, to_reduce);
  }

  const unsigned* keys_;
  const float* values_;
  int n_, key_bits_;
  DeviceBuffer<unsigned> sorted_keys_{"sorted keys", std::size_t(n_)},
      found_{"found", std::size_t{1} << key_bits_};
  DeviceBuffer<float> sorted_values_{"sorted values", std::size_t(n_)},
      sums_{"sums", found_.size()};
  DeviceBuffer<int> runs_{"runs", 1};
  DeviceBuffer<char> scratch_;
};

void bench_case(const Case& c, std::size_t n, const Measure& measure) {
  const std::size_t bins = std::size_t{1} << c.key_bits;
  // In one piece, for the copy that gives the floor.
  const DeviceBuffer<unsigned> pairs("pairs", 2 * n);
  unsigned* const keys = pairs.get();
  auto* const values = reinterpret_cast<float*>(keys + n);
  make_pairs<<<ladder_blocks(n), ladder_threads>>>(keys, values, n, c);
  std::vector<unsigned> host_keys(n);
  std::vector<float> host_values(n);
  check(cudaMemcpy(host_keys.data(), keys, 4 * n, cudaMemcpyDeviceToHost), "copying the keys");
  check(cudaMemcpy(host_values.data(), values, 4 * n, cudaMemcpyDeviceToHost),
        "copying the values");
  const Gold gold(host_keys, host_values, bins);

  const DeviceBuffer<float> sums("sums", bins);
  const DeviceBuffer<char> scratch("scratch",
                                   atomics::scatter_add_scratch(n, bins, Accuracy::exact));
  const SortAndReduce cub(keys, values, n, c.key_bits);
  const auto helper = [&](const char* name, Accuracy accuracy) {
    return Method{
        name,
        [&, accuracy] {
          check(atomics::scatter_add(keys, values, n, sums.get(), bins, accuracy, scratch.get()),
                "scatter_add");
        },
        [&, accuracy, first = std::vector<float>{}]() mutable {
          const std::vector<float> found = sums.to_host();
          sums.poison();
          if (first.empty()) first = found;
          return found == first ? gold.check(found, accuracy) : "two runs differ";
        }};
  };
  const auto run_plainly = [&] {
    check(cudaMemsetAsync(sums.get(), 0, 4 * bins), "zeroing the sums");
    add_plainly<<<ladder_blocks(n), ladder_threads>>>(keys, values, sums.get());
  };
  measure({"scatter_add",
           c.name(),
           n,
           pairs.get(),
           8 * n,
           4 * std::min(n, bins),
           {helper("ours", Accuracy::fixed_point),
            {"cub", [&] { cub.run(); }, [&] { return gold.check(cub.take_sums(), {}); }},
            helper("exact", Accuracy::exact),
            {"atomic_add", run_plainly, [&] { return gold.check(sums.to_host(), {}); }}}});
}

}  // namespace

void bench_scatter_add(std::size_t n, const Measure& measure) {
  for (const int key_bits : {8, 16, 22}) {
    for (const Keys keys : {Keys::uniform, Keys::zipf, Keys::sorted})
      bench_case({key_bits, keys}, n, measure);
    bench_case({key_bits, Keys::uniform, Values::wide}, n, measure);
  }
  bench_case({22, Keys::uniform, Values::outlier}, n, measure);
}

}  // namespace atomlab::bench
