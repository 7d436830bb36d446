extern "C" void launch_in_library(int* cell, cudaStream_t stream);

__global__ void set_in_program(int* cell) { *cell = 2; }

// The two kernels race, which shows only if the program and its library have one device.
int main() {
  int* cell = nullptr;
  cudaMalloc(&cell, sizeof(int));
  cudaStream_t first = nullptr, second = nullptr;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  set_in_program<<<1, 1, 0, first>>>(cell);
  launch_in_library(cell, second);
  return cudaDeviceSynchronize();
}
