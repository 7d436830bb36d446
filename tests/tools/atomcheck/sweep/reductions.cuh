#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/inner_product.h>
#include <thrust/reduce.h>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_segmented_reduce.cuh>

void check(const Host& items) {
  Device in = items;
  const auto first = items.begin(), last = items.end();
  expect("reduce", std::accumulate(first, last, 0), thrust::reduce(in.begin(), in.end()));
  expect("count_if", std::count_if(first, last, IsOdd{}),
         thrust::count_if(in.begin(), in.end(), IsOdd{}));
  expect("max_element", std::max_element(first, last) - first,
         thrust::max_element(in.begin(), in.end()) - in.begin());
  expect("find", std::find(first, last, 999) - first,
         thrust::find(in.begin(), in.end(), 999) - in.begin());
  expect("inner_product", std::inner_product(first, last, first, 0LL),
         thrust::inner_product(in.begin(), in.end(), in.begin(), 0LL));

  Host wanted(100);
  Device bins(wanted.size());
  for (const int item : items) ++wanted[item / 10];
  with_scratch([&](void* scratch, size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, raw(in), raw(bins), 101, 0, 1000,
                                               int(items.size()));
  });
  expect("HistogramEven", wanted, bins);

  const int middle = items.size() / 3;
  Device offsets = Host{0, middle, int(items.size())};
  with_scratch([&](void* scratch, size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, raw(in), raw(bins), 2, raw(offsets),
                                           raw(offsets) + 1);
  });
  expect("DeviceSegmentedReduce",
         Host{std::accumulate(first, first + middle, 0), std::accumulate(first + middle, last, 0)},
         bins);
}
