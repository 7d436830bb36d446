// Calls with the wrong memory, whose results the program ignores. The argument chooses one.
// A copy of the object has freed its memory.
//@ run by_value: -- by_value
//@   says: cudaMemcpy reads .* freed
//@   says: cudaFree frees .* already
//@ run direction: -- direction
//@   says: device memory as its destination
// No thread writes the flag, and nothing has cleared it.
//@ run not_found: -- not_found
//@   says: gives the host found
// A list may stay empty.
//@ run empty_list: -- empty_list
// Destructors run after cudaDeviceReset.
//@ run reset: -- reset
#include <cstdio>
#include <string>

struct Buffer {
  int* items;
  Buffer() { cudaMalloc(&items, 64 * sizeof(int)); }
  ~Buffer() { cudaFree(items); }  //~[by_value] error: invalid-address (freed_twice)
};

__global__ void fill(int* items) { items[threadIdx.x] = 1; }
__global__ void fill_copy_of(Buffer buffer) { buffer.items[threadIdx.x] = 1; }
__global__ void search(int key, int* found) {
  if (threadIdx.x == key) *found = 1;
}
__global__ void list_matches(int key, int* list, int* count) {
  if (threadIdx.x == key) list[atomicAdd(count, 1)] = key;
}

int main(int, char** argv) {
  const std::string mistake = argv[1];
  const Buffer filled, other;
  int host[64], *from = filled.items;
  cudaMemcpyKind kind = cudaMemcpyDeviceToHost;
  fill<<<1, 64>>>(filled.items);
  if (mistake == "by_value") fill_copy_of<<<1, 64>>>(filled);
  if (mistake == "direction") kind = cudaMemcpyHostToDevice;
  if (mistake == "not_found") search<<<1, 64>>>(100, from = other.items);
  if (mistake == "empty_list") list_matches<<<1, 64>>>(100, from = other.items, filled.items);
  cudaMemcpy(host, from, sizeof host, kind);  //~[by_value] error: out-of-bounds (use_after_free)
  //~^[direction] error: invalid-address (copy_direction)
  //~^[not_found] warning: uninitialized (never_written)
  if (mistake == "reset") cudaDeviceReset();
}
