// Thrust's and CUB's main algorithms, each against the standard library's, on as many seeded items
// as each argument says. FAMILY chooses which are compiled.
#include <thrust/device_vector.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

using Host = std::vector<int>;
using Device = thrust::device_vector<int>;

int wrong = 0, checked = 0;

template <class T>
void expect(const char* what, const std::vector<T>& wanted, const thrust::device_vector<T>& got) {
  std::vector<T> copy(wanted.size());
  thrust::copy_n(got.begin(), wanted.size(), copy.begin());
  ++checked;
  if (copy != wanted) printf("%s is wrong for %zu items\n", what, got.size()), ++wrong;
}

void expect(const char* what, long long wanted, long long got) {
  ++checked;
  if (got != wanted) printf("%s gives %lld, not %lld\n", what, got, wanted), ++wrong;
}

template <class T>
T* raw(thrust::device_vector<T>& items) {
  return items.data().get();
}

// CUB is asked for the size of its scratch memory, which it must not expect to be cleared.
template <class Call>
void with_scratch(Call call) {
  size_t bytes = 0;
  void* scratch = nullptr;
  call(scratch, bytes);
  cudaMalloc(&scratch, bytes);
  expect("a call of CUB", cudaSuccess, call(scratch, bytes));
  cudaFree(scratch);
}

struct IsOdd {
  __host__ __device__ bool operator()(int x) const { return x % 2 != 0; }
};

struct ByLastDigit {
  __host__ __device__ bool operator()(int a, int b) const { return a % 10 < b % 10; }
};

Host runs_of(Host items) {
  for (int& item : items) item = item % 5 == 0;
  std::partial_sum(items.begin(), items.end(), items.begin());
  return items;
}

#include FAMILY

int main(int argc, char** argv) {
  for (int n = 1; n < argc; ++n) {
    Host items(atoi(argv[n]));
    std::mt19937 random(items.size());
    for (int& item : items) item = random() % 1000;
    check(items);
  }
  printf("%d of %d right\n", checked - wrong, checked);
  return wrong != 0 || checked == 0;
}
