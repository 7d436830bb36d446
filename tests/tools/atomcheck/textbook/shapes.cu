// Objects with virtual functions are made on the device, as ray tracers do, and a tree is walked by
// recursion.
// Virtual functions and recursion on the heap.
//@ run
//@   gpu prints: PASSED
#include <math.h>

#include "common.h"

struct Shape {
  __device__ virtual float area() const = 0;
  __device__ virtual ~Shape() {}
};
struct Square : Shape {
  float side;
  __device__ Square(float s) : side(s) {}
  __device__ float area() const override { return side * side; }
};
struct Pair : Shape {
  Shape** parts;
  __device__ Pair(Shape* a, Shape* b) : parts(new Shape*[2]) { parts[0] = a, parts[1] = b; }
  __device__ float area() const override { return parts[0]->area() + parts[1]->area(); }
  __device__ ~Pair() {
    delete parts[0];
    delete parts[1];
    delete[] parts;
  }
};

__device__ Shape* build(int depth, float side) {
  if (depth == 0) return new Square(side);
  return new Pair(build(depth - 1, side / 2), build(depth - 1, side / 2));
}

__global__ void create(Shape** world) { world[threadIdx.x] = build(threadIdx.x % 4, 8); }
__global__ void measure(Shape** world, float* total) {
  atomicAdd(total, world[threadIdx.x]->area());
}
__global__ void destroy(Shape** world) { delete world[threadIdx.x]; }

int main() {
  Shape** world;
  float* total;
  CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 8192));
  CHECK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
  CHECK(cudaMalloc(&world, 32 * sizeof(Shape*)));
  CHECK(cudaMallocManaged(&total, sizeof(float)));
  *total = 0;
  create<<<1, 32>>>(world);
  measure<<<1, 32>>>(world, total);
  destroy<<<1, 32>>>(world);
  CHECK(cudaDeviceSynchronize());
  return verdict(*total != 8 * (64 + 32 + 16 + 8));
}
