// Host code that several variants of min_max share. Each function is given the kernel to launch.
#pragma once

#include <vector>

#include "gold.hpp"
#include "harness/harness.hpp"

namespace atomlab {

// Starts `best` as the first item, and returns what the kernel leaves there.
inline float find_max(const Run& run, void kernel(const float*, float*)) {
  const std::vector<float> values = gold::items(run);
  const DeviceBuffer items("items", values);
  const DeviceValue best("best", values.front());
  kernel<<<run.blocks, run.threads>>>(items, best);
  finish_launch();
  return best.to_host();
}

// Launches a CAS loop in the same way, with a NaN among the items, and has gold judge it.
inline Outcome find_max_by_cas(const Run& run, void kernel(const float*, float*, unsigned*),
                               bool compares_floats) {
  const std::vector<float> values = gold::items_with_nan(run);
  const DeviceBuffer items("items", values);
  const DeviceValue best("best", values.front());
  const DeviceValue gave_up("gave_up", 0U);
  kernel<<<run.blocks, run.threads>>>(items, best, gave_up);
  finish_launch();
  return gold::judge_cas(run, best.to_host(), gave_up.to_host(), compares_floats);
}

}  // namespace atomlab
