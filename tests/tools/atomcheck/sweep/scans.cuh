#include <thrust/scan.h>

#include <cub/device/device_scan.cuh>

void check(const Host& items) {
  Device in = items, out(items.size());
  Host wanted(items.size());
  std::partial_sum(items.begin(), items.end(), wanted.begin());
  thrust::inclusive_scan(in.begin(), in.end(), out.begin());
  expect("inclusive_scan", wanted, out);

  std::exclusive_scan(items.begin(), items.end(), wanted.begin(), 0);
  with_scratch([&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, raw(in), raw(out), int(items.size()));
  });
  expect("ExclusiveSum", wanted, out);

  std::vector<double> reals(items.begin(), items.end());
  thrust::device_vector<double> in_place = reals;
  std::partial_sum(reals.begin(), reals.end(), reals.begin());
  thrust::inclusive_scan(in_place.begin(), in_place.end(), in_place.begin());
  expect("inclusive_scan in place", reals, in_place);
}
