// Faulty: each launch is one that a GPU rejects. The argument picks it.
// The kernel has not opted in to so much.
//@ run shared: -- shared
//@   exit: 3
//@   gpu prints: cudaErrorInvalidValue
//@   says: more shared memory
// The block is larger than the kernel's bound.
//@ run bounds: -- bounds
//@   exit: 3
//@   gpu prints: cudaErrorInvalidValue
//@   says: __launch_bounds__ do not allow
// Its blocks cannot all run at once.
//@ run cooperative: -- cooperative
//@   exit: 3
//@   gpu prints: cudaErrorCooperativeLaunchTooLarge
//@   says: must fit on the GPU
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
