#include <thrust/sequence.h>
#include <thrust/sort.h>

void check(const Host& items) {
  Host wanted = items, order(items.size());
  Device in = items, places(items.size());
  std::sort(wanted.begin(), wanted.end());
  thrust::sort(in.begin(), in.end());
  expect("sort", wanted, in);

  in = items;
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return items[a] < items[b]; });
  thrust::sequence(places.begin(), places.end());
  thrust::stable_sort_by_key(in.begin(), in.end(), places.begin());
  expect("stable_sort_by_key", order, places);

  in = wanted = items;
  std::stable_sort(wanted.begin(), wanted.end(), ByLastDigit{});
  thrust::stable_sort(in.begin(), in.end(), ByLastDigit{});
  expect("stable_sort with a comparator", wanted, in);
}
