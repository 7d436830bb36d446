// Enough keys that the library's radix sort passes counts from block to block.
// The library hands counts on through volatile words, which is not for the user to mend.
//@ run
//@   prints: result: 0 of 20000 misplaced
#include <thrust/device_vector.h>
#include <thrust/sort.h>

#include <cstdio>
#include <vector>

int main() {
  std::vector<int> keys(20000);
  for (int n = 0; n < 20000; ++n) keys[n] = n * 7919 % 20000;
  thrust::device_vector<int> sorted(keys.begin(), keys.end());
  thrust::sort(sorted.begin(), sorted.end());
  thrust::copy(sorted.begin(), sorted.end(), keys.begin());
  int misplaced = 0;
  for (int n = 0; n < 20000; ++n) misplaced += keys[n] != n;
  printf("result: %d of 20000 misplaced\n", misplaced);
}
