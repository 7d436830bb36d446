// Faulty: each launch is one that a GPU rejects. The argument picks it.
#include <cstdio>
#include <string>

__global__ void __launch_bounds__(64) touch() {}

int main(int, char** arguments) {
  const std::string which = arguments[1];
  if (which == "shared") touch<<<1, 32, 60000>>>();
  if (which == "bounds") touch<<<1, 128>>>();
  if (which == "cooperative") cudaLaunchCooperativeKernel(touch, 100000, 64, nullptr);
  puts(cudaGetErrorName(cudaGetLastError()));
}
