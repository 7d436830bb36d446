// A grid that is rounded down leaves results unwritten. The argument says how the host gets them.
// The host reads such results in managed memory.
//@ run loop: -- loop
//@   says: 136 values .* out\[4864\]
//@ run last: -- last
//@   says: 136 values .* out\[4864\]
//@ run memcpy: -- memcpy
//@   says: 136 values .* out\[4864\]
//@ run cudaMemcpy: -- cudaMemcpy
//@   says: 136 values .* out\[4864\]
// The results are in device memory.
//@ run device: -- device
//@   says: 136 values .* out\[4864\]
// Each row of structures has an unwritten end.
//@ run pixels: -- pixels
//@   says: 192 bytes .* image\[byte 144\]
// The host reads only what has been written.
//@ run written: -- written
// Each arm of an if stores to the one place.
//@ run branches: -- branches
//@   says: 136 values .* marks\[4864\]
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

constexpr int n = 5000, width = 50, height = 32;

struct Pixel {
  unsigned char red, green, blue;
};

__global__ void square(int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = i * i;
  //~^[loop last memcpy cudaMemcpy device] warning: uninitialized (unwritten_results)
}

__global__ void threshold(const int* in, unsigned char* marks) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (in[i] > 1000) {
    marks[i] = 255;  //~[branches] warning: uninitialized (unwritten_results)
  } else {
    marks[i] = 0;
  }
}

__global__ void paint(Pixel* image) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x < width && y < height) image[y * width + x] = {1, 2, 3};
  //~^[pixels] warning: uninitialized (unwritten_results)
}

__global__ void spell(char* text, int length) {
  text[threadIdx.x] = threadIdx.x < length ? 'a' + threadIdx.x % 26 : 0;
}

int main(int, char** argv) {
  const std::string way = argv[1];
  int* out;
  Pixel* image;
  char* text;
  way == "device" ? cudaMalloc(&out, n * sizeof(int)) : cudaMallocManaged(&out, n * sizeof(int));
  cudaMallocManaged(&image, width * height * sizeof(Pixel));
  cudaMallocManaged(&text, 1000);
  square<<<n / 256, 256>>>(out);
  paint<<<dim3(width / 16, height / 16), dim3(16, 16)>>>(image);
  spell<<<1, 201>>>(text, 200);
  cudaDeviceSynchronize();

  long long sum = 0;
  std::vector<int> copy(n);
  if (way == "loop") {
    for (int i = 0; i < n; ++i) sum += out[i];
  } else if (way == "last") {
    sum = out[n - 1];
  } else if (way == "memcpy") {
    std::memcpy(copy.data(), out, n * sizeof(int));
  } else if (way == "cudaMemcpy") {
    cudaMemcpy(copy.data(), out, n * sizeof(int), cudaMemcpyDefault);
  } else if (way == "device") {
    cudaMemcpy(copy.data(), out, n * sizeof(int), cudaMemcpyDeviceToHost);
  } else if (way == "branches") {
    unsigned char* marks;
    cudaMalloc(&marks, n);
    threshold<<<n / 256, 256>>>(out, marks);
    cudaMemcpy(copy.data(), marks, n, cudaMemcpyDeviceToHost);
  } else if (way == "pixels") {
    for (int i = 0; i < width * height; ++i) sum += image[i].green;
  } else {  // only what was written, by the kernels or by the host
    for (int i = n / 256 * 256; i < n - 8; ++i) out[i] = 0;
    for (int i = 0; i < n - 8; ++i) sum += out[i] % 10;
    for (int y = 0; y < height; ++y) sum += image[y * width + 47].blue;
    sum += std::strlen(text);
  }
  printf("sum %lld\n", sum);
}
