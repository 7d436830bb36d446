#include <algorithm>
#include <climits>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_select.cuh>

#include "atomics/partition.cuh"
#include "atomics/select_ordered.cuh"
#include "bench.hpp"
#include "harness/device_buffer.hpp"

namespace atomlab::bench {
namespace {

using atomics::Count;

struct AtMost {
  unsigned limit;
  __host__ __device__ bool operator()(unsigned item) const { return item <= limit; }
};

// List k takes the items up to limits[k] that no earlier list does.
template <int lists>
struct Classify {
  unsigned limits[lists];
  __host__ __device__ int operator()(unsigned item) const {
    int list = 0;
    for (const unsigned limit : limits) list += item > limit ? 1 : 0;
    return list;
  }
};

enum class Rung { thread, warp, block };

template <Rung rung, int lists>
__global__ void ladder(const unsigned* input, std::size_t n, atomics::Lists<unsigned, lists> out,
                       Classify<lists> classify) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const unsigned item = i < n ? input[i] : 0;
  const int which = i < n ? classify(item) : lists;
  if constexpr (rung == Rung::block) {
    atomics::append_by_block(out, which, item);
  } else if (which < lists) {
    rung == Rung::warp ? atomics::append_by_warp(out[which], item)
                       : atomics::append(out[which], item);
  }
}

template <int lists>
class AppendJob {
 public:
  AppendJob(const std::vector<unsigned>& items, const DeviceBuffer<unsigned>& input,
            Classify<lists> classify)
      : input_(input), n_(items.size()), classify_(classify) {
    for (const unsigned item : items) ++expected_[classify(item)];
    for (int k = 0; k < lists; ++k) out_.list[k] = {items_.get() + k * n_, counts_.get() + k, n_};
  }

  void run(const std::string& case_name, const Measure& measure) {
    std::size_t scratch_size = 0;
    run_cub(nullptr, scratch_size);
    const DeviceBuffer<char> scratch("CUB's scratch", scratch_size);
    const auto verify = [&] { return check_lists(false); };
    measure({lists == 1 ? "append" : "append3",
             case_name,
             n_,
             input_.get(),
             4 * n_,
             4 * (n_ - expected_[lists]),
             {{"ours", [&] { run_ours(); }, verify},
              {"cub", [&] { run_cub(scratch.get(), scratch_size); },
               [&] { return check_lists(lists == 3); }},
              {"per_thread", [&] { run_rung<Rung::thread>(); }, verify},
              {"per_warp", [&] { run_rung<Rung::warp>(); }, verify},
              {"per_block", [&] { run_rung<Rung::block>(); }, verify}}});
  }

 private:
  void run_ours() const {
    if constexpr (lists == 1) {
      check(atomics::select(input_.get(), n_, out_.list[0], AtMost{classify_.limits[0]}), "select");
    } else {
      check(atomics::partition(input_.get(), n_, out_, classify_), "partition");
    }
  }

  void run_cub(void* scratch, std::size_t& size) const {
    const int n = static_cast<int>(n_);
    const AtMost first{classify_.limits[0]};
    unsigned* const out = items_.get();
    if constexpr (lists == 1) {
      check(cub::DeviceSelect::If(scratch, size, input_.get(), out, counts_.get(), n, first),
            "CUB");
    } else {
      check(cub::DevicePartition::If(scratch, size, input_.get(), out, out + n_, out + 2 * n_,
                                     counts_.get(), n, first, AtMost{classify_.limits[1]}),
            "CUB");
    }
  }

  template <Rung rung>
  void run_rung() const {
    check(cudaMemsetAsync(counts_.get(), 0, lists * sizeof(Count)), "zeroing the counts");
    ladder<rung><<<ladder_blocks(n_), ladder_threads>>>(input_.get(), n_, out_, classify_);
  }

  // CUB's partition leaves the last count to be worked out.
  Problem check_lists(bool last_count_implied) const {
    std::vector<Count> counts = counts_.to_host();
    if (last_count_implied) counts.back() = n_ - counts[0] - counts[1];
    for (int k = 0; k < lists; ++k) {
      std::vector<unsigned> items(std::min<std::size_t>(counts[k], n_));
      check(cudaMemcpy(items.data(), out_.list[k].items, 4 * items.size(), cudaMemcpyDeviceToHost),
            "copying a list");
      const unsigned low = k == 0 ? 0 : classify_.limits[k - 1] + 1;
      if (Problem problem = check_selection(items, n_, low, classify_.limits[k], expected_[k]))
        return problem;
    }
    items_.poison();
    counts_.poison();
    return std::nullopt;
  }

  const DeviceBuffer<unsigned>& input_;
  std::size_t n_;
  Classify<lists> classify_;
  std::size_t expected_[lists + 1]{};
  DeviceBuffer<unsigned> items_{"lists", lists * n_};
  DeviceBuffer<Count> counts_{"counts", lists};
  atomics::Lists<unsigned, lists> out_{};
};

}  // namespace

void bench_append(std::size_t n, const Measure& measure) {
  const std::vector<unsigned> items = scrambled_items(n);
  const DeviceBuffer input("input", items);
  for (const unsigned percent : {1, 50, 99}) {
    AppendJob<1>(items, input, {{UINT_MAX / 100 * percent}})
        .run("keep " + std::to_string(percent) + "%", measure);
  }
}

void bench_select_ordered(std::size_t n, const Measure& measure) {
  const std::vector<unsigned> items = scrambled_items(n);
  const DeviceBuffer input("input", items);
  const DeviceBuffer<Count> count("count", 1),
      scratch("scratch", atomics::select_ordered_scratch<unsigned>(n));
  for (const unsigned percent : {1, 50, 99}) {
    const AtMost keep{UINT_MAX / 100 * percent};
    std::vector<unsigned> expected(n + 1);
    std::size_t kept = 0;
    for (const unsigned item : items) {  // with no branch, which would take most of the time
      expected[kept] = item;
      kept += keep(item) ? 1 : 0;
    }
    expected.resize(kept);
    expected.push_back(poison<unsigned>);
    const DeviceBuffer<unsigned> list("list", expected.size());

    std::size_t cub_size = 0;
    const auto run_cub = [&](void* memory) {
      check(cub::DeviceSelect::If(memory, cub_size, input.get(), list.get(), count.get(),
                                  static_cast<int>(n), keep),
            "CUB");
    };
    run_cub(nullptr);
    const DeviceBuffer<char> cub_scratch("CUB's scratch", cub_size);
    const auto run_ours = [&] {
      check(atomics::select_ordered(input.get(), n, {list.get(), count.get(), n}, keep,
                                    scratch.get()),
            "select_ordered");
    };
    const auto verify = [&] {
      const bool is_right = count.to_host()[0] == kept && list.to_host() == expected;
      list.poison();
      count.poison();
      return is_right ? Problem{} : "the list is not the kept items in their order";
    };
    measure({"select_ordered",
             "keep " + std::to_string(percent) + "%",
             n,
             input.get(),
             4 * n,
             4 * kept,
             {{"ours", run_ours, verify}, {"cub", [&] { run_cub(cub_scratch.get()); }, verify}}});
  }
}

void bench_append3(std::size_t n, const Measure& measure) {
  const std::vector<unsigned> items = scrambled_items(n);
  const DeviceBuffer input("input", items);
  AppendJob<3>(items, input, {{UINT_MAX / 3, UINT_MAX / 3 * 2, UINT_MAX}}).run("thirds", measure);
}

}  // namespace atomlab::bench
