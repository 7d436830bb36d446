// Sorts records with a comparator, sums them by key, and scans the sums, on a stream.
// Thrust on a stream.
//@ run: --extended-lambda -arch=sm_90
//@   gpu prints: PASSED
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include "common.h"

int main() {
  const int n = 3000, words = 30;
  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream));
  const auto policy = thrust::cuda::par.on(stream);
  thrust::device_vector<int> word(n), one(n, 1), key(words), count(words);
  thrust::sequence(policy, word.begin(), word.end());
  thrust::transform(policy, word.begin(), word.end(), word.begin(),
                    [] __device__(int i) { return i * 7 % words; });
  thrust::sort(policy, word.begin(), word.end(),
               [] __host__ __device__(int a, int b) { return a > b; });
  thrust::reduce_by_key(policy, word.begin(), word.end(), one.begin(), key.begin(), count.begin());
  thrust::inclusive_scan(policy, count.begin(), count.end(), count.begin());
  const thrust::host_vector<int> ends = count;
  int wrong = key[0] != words - 1;
  for (int i = 0; i < words; i++) wrong += ends[i] != (i + 1) * n / words;
  return verdict(wrong);
}
