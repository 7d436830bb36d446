#include "harness/timing.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "harness/device_buffer.hpp"
#include "harness/own_kernels.hpp"
#include "sim/simulator.hpp"

namespace atomlab {
namespace {

constexpr int min_runs = 3;
constexpr double budget_ms = 60;

using Event = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;

Event new_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "creating an event");
  return {event, cudaEventDestroy};
}

}  // namespace

Timing time_on_gpu(const std::function<void()>& work, int max_runs) {
  int cache_bytes = 0;
  check(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0),
        "asking for the cache size");
  const DeviceBuffer<uint4> filler("cache filler", std::size_t{4} * cache_bytes / sizeof(uint4));
  const Event start = new_event();
  const Event stop = new_event();

  work();
  finish_launch();
  std::vector<float> times;
  for (double spent = 0;
       std::ssize(times) < min_runs || (std::ssize(times) < max_runs && spent < budget_ms);) {
    // This read keeps the GPU busy while the host queues the work, so queueing is not timed.
    detail::queue_read_of(filler, filler.size());
    check(cudaEventRecord(start.get()), "recording an event");
    work();
    check(cudaEventRecord(stop.get()), "recording an event");
    finish_launch();
    check(cudaEventElapsedTime(&times.emplace_back(), start.get(), stop.get()), "reading the time");
    spent += times.back();
  }
  std::ranges::sort(times);
  const std::size_t n = times.size();
  return {times[n / 2], times[n / 4], times[n - 1 - n / 4]};
}

Outcome with_cost(Outcome outcome, const std::function<void()>& work) {
  if (sim::uses_simulator()) {
    const sim::Counts counts = sim::current_record().counts;
    outcome.observed.emplace_back("global_atomics", counts.global_atomics);
    if (counts.shared_atomics > 0)
      outcome.observed.emplace_back("shared_atomics", counts.shared_atomics);
  } else if (outcome.violations.empty() && outcome.as_intended) {
    const Timing timing = time_on_gpu(work);
    const auto rounded = [](double ms) { return std::round(ms * 1e4) / 1e4; };
    const double spread_ms = timing.high_ms - timing.low_ms;
    outcome.observed.push_back(Fact("ms", rounded(timing.median_ms)).shown_as("median time in ms"));
    outcome.observed.push_back(Fact("spread_ms", rounded(spread_ms)).shown_as("its spread"));
  }
  return outcome;
}

}  // namespace atomlab
