// CUB's merge sort.
//@ run
//@   gpu prints: merge sorted 1
#include <thrust/device_vector.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <cstdio>
struct H {
  __host__ __device__ int operator()(int i) const { return (i * 2654435761u) >> 8; }
};
struct C {
  __host__ __device__ bool operator()(int a, int b) const { return a > b; }
};
int main() {
  thrust::device_vector<int> v(20000);
  thrust::tabulate(v.begin(), v.end(), H());
  thrust::sort(v.begin(), v.end());
  printf("radix sorted %d\n", (int)thrust::is_sorted(v.begin(), v.end()));
  fflush(stdout);
  thrust::sort(v.begin(), v.end(), C());
  printf("merge sorted %d\n", (int)thrust::is_sorted(v.begin(), v.end(), C()));
}
