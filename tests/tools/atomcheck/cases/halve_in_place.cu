// Four threads each halve one number that starts at 16.
// It should end at 1.
// The bug: all four threads load 16 and store 8, so three halvings are lost.
// On an H100 it went wrong in 3 of 3 runs, and compute-sanitizer was silent.
//@ run bug
//@ run fixed: -DFIXED
//@   gpu prints: result: 1 (expected 1)
#include <iostream>

__global__ void halve(int* number) {
#ifdef FIXED
  int found = atomicAdd(number, 0), assumed;
  do {
    assumed = found;
    found = atomicCAS(number, assumed, assumed / 2);
  } while (found != assumed);
#else
  *number = *number / 2;  //~[bug] error: race (split_update)
#endif
}

int main() {
  int number = 16, *d_number;
  cudaMalloc(&d_number, sizeof number);
  cudaMemcpy(d_number, &number, sizeof number, cudaMemcpyHostToDevice);
  halve<<<1, 4>>>(d_number);
  cudaMemcpy(&number, d_number, sizeof number, cudaMemcpyDeviceToHost);
  std::cout << "result: " << number << " (expected 1)\n";
  return number == 1 ? 0 : 1;
}
