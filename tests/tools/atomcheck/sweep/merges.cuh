#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/gather.h>
#include <thrust/merge.h>
#include <thrust/set_operations.h>
#include <thrust/transform.h>

void check(const Host& items) {
  Host a = items, b = runs_of(items), wanted(2 * items.size());
  std::sort(a.begin(), a.end());
  Device in = items, left = a, right = b, out(wanted.size());
  std::merge(a.begin(), a.end(), b.begin(), b.end(), wanted.begin());
  thrust::merge(left.begin(), left.end(), right.begin(), right.end(), out.begin());
  expect("merge", wanted, out);

  wanted.clear();
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(wanted));
  thrust::set_intersection(left.begin(), left.end(), right.begin(), right.end(), out.begin());
  expect("set_intersection", wanted, out);

  wanted.clear();
  for (const int item : items)
    wanted.push_back(std::lower_bound(a.begin(), a.end(), item) - a.begin());
  Device places(items.size());
  thrust::lower_bound(left.begin(), left.end(), in.begin(), in.end(), places.begin());
  expect("lower_bound", wanted, places);
  thrust::gather(places.begin(), places.end(), left.begin(), out.begin());
  expect("gather", items, out);

  std::adjacent_difference(items.begin(), items.end(), wanted.begin());
  thrust::adjacent_difference(in.begin(), in.end(), out.begin());
  expect("adjacent_difference", wanted, out);

  std::transform(a.begin(), a.end(), b.begin(), wanted.begin(), std::plus<int>{});
  thrust::transform(left.begin(), left.end(), right.begin(), out.begin(), thrust::plus<int>{});
  expect("transform", wanted, out);
}
