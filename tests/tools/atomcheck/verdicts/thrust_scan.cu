// Correct: one thrust::inclusive_scan. The argument is the number of items.
// CUB's look-back waits through a vote, and may read stale values in a rerun.
//@ run
//@   gpu prints: got 5000
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <cstdio>
#include <cstdlib>
int main(int argc, char** argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 5000;
  thrust::device_vector<int> v(n, 1);
  thrust::inclusive_scan(v.begin(), v.end(), v.begin());
  const int last = v[n - 1];
  printf("got %d\n", last);
  return last != n;
}
