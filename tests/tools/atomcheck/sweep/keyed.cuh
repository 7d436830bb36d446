#include <thrust/reduce.h>
#include <thrust/scan.h>

#include <cub/device/device_run_length_encode.cuh>

void check(const Host& items) {
  const Host keys = runs_of(items);
  Host distinct, sums, lengths, scanned;
  for (size_t n = 0; n < items.size(); ++n) {
    if (n == 0 || keys[n] != keys[n - 1]) {
      distinct.push_back(keys[n]);
      sums.push_back(0);
      lengths.push_back(0);
    }
    scanned.push_back(sums.back() += items[n]);
    ++lengths.back();
  }

  Device in = items, in_keys = keys, out(items.size()), out_keys(items.size()), count(1);
  thrust::reduce_by_key(in_keys.begin(), in_keys.end(), in.begin(), out_keys.begin(), out.begin());
  expect("reduce_by_key's keys", distinct, out_keys);
  expect("reduce_by_key", sums, out);
  thrust::inclusive_scan_by_key(in_keys.begin(), in_keys.end(), in.begin(), out.begin());
  expect("inclusive_scan_by_key", scanned, out);
  with_scratch([&](void* scratch, size_t& bytes) {
    return cub::DeviceRunLengthEncode::Encode(scratch, bytes, raw(in_keys), raw(out_keys), raw(out),
                                              raw(count), int(items.size()));
  });
  expect("DeviceRunLengthEncode", lengths, out);
}
