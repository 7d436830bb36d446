#include <thrust/copy.h>
#include <thrust/partition.h>
#include <thrust/remove.h>
#include <thrust/unique.h>

#include <cub/device/device_select.cuh>

void check(const Host& items) {
  Device in = items, out(items.size()), count(1);
  Host odd;
  std::copy_if(items.begin(), items.end(), std::back_inserter(odd), IsOdd{});
  expect("copy_if's count", odd.size(),
         thrust::copy_if(in.begin(), in.end(), out.begin(), IsOdd{}) - out.begin());
  expect("copy_if", odd, out);

  int* list;  // with room to spare, all of which is copied
  Host copy(items.size());
  cudaMalloc(&list, items.size() * sizeof(int));
  with_scratch([&](void* scratch, size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, raw(in), list, raw(count), int(items.size()),
                                 IsOdd{});
  });
  cudaMemcpy(copy.data(), list, items.size() * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(list);
  expect("DeviceSelect::If", true, std::equal(odd.begin(), odd.end(), copy.begin()));

  Host wanted = items;
  std::stable_partition(wanted.begin(), wanted.end(), IsOdd{});
  thrust::stable_partition(in.begin(), in.end(), IsOdd{});
  expect("stable_partition", wanted, in);

  in = wanted = items;
  wanted.erase(std::remove_if(wanted.begin(), wanted.end(), IsOdd{}), wanted.end());
  thrust::remove_if(in.begin(), in.end(), IsOdd{});
  expect("remove_if", wanted, in);

  in = wanted = runs_of(items);
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
  thrust::unique_copy(in.begin(), in.end(), out.begin());
  expect("unique_copy", wanted, out);
  thrust::unique(in.begin(), in.end());
  expect("unique", wanted, in);
}
