// Mirrors each row of a small image, staging the row in shared memory with an asynchronous copy.
// An asynchronous copy is read before it is waited for.
//@ run bug: -arch=sm_80
//@   says: wait
//@ run fixed: -arch=sm_80 -DFIXED
//@   gpu prints: result: 1024 (expected 1024)
#include <cuda_pipeline.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                       \
  do {                                                                    \
    cudaError_t e_ = (call);                                              \
    if (e_ != cudaSuccess) {                                              \
      fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(e_)); \
      exit(2);                                                            \
    }                                                                     \
  } while (0)

const int WIDTH = 128, ROWS = 8;

__global__ void mirrorRows(const int* in, int* out) {
  __shared__ int row[WIDTH];
  int x = threadIdx.x, y = blockIdx.x;
  __pipeline_memcpy_async(&row[x], &in[y * WIDTH + x], sizeof(int));
  //~^[bug] error: race (copy_not_awaited)
  __pipeline_commit();
#ifdef FIXED
  __pipeline_wait_prior(0);
#endif
  __syncthreads();
  out[y * WIDTH + x] = row[WIDTH - 1 - x];  //~[bug] error: uninitialized (unset_shared_memory)
  //~^[bug] also: copy_not_awaited
}

int main() {
  const int n = WIDTH * ROWS;
  std::vector<int> image(n), mirrored(n);
  for (int i = 0; i < n; i++) image[i] = 7 * i + 1;
  int *in, *out;
  CHECK(cudaMalloc(&in, n * sizeof(int)));
  CHECK(cudaMalloc(&out, n * sizeof(int)));
  CHECK(cudaMemcpy(in, image.data(), n * sizeof(int), cudaMemcpyHostToDevice));

  mirrorRows<<<ROWS, WIDTH>>>(in, out);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(mirrored.data(), out, n * sizeof(int), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(in));
  CHECK(cudaFree(out));

  int right = 0;
  for (int i = 0; i < n; i++)
    right += mirrored[i] == image[i / WIDTH * WIDTH + WIDTH - 1 - i % WIDTH];
  printf("result: %d (expected %d)\n", right, n);
  return right == n ? 0 : 1;
}
