// Accesses to the wrong memory. The argument chooses one.
//@ run vector: -- vector
//@ run dynamic: -- dynamic
//@ run far: -- far
//@ run local: -- local
//@ run argument: -- argument
//@ run null: -- null
//@ run tally: -- tally
//@ run cached: -- cached
//@ run constant: -- constant
//@ run free: -- free
#include <cstring>

struct Weights {
  int of[4];
};
__constant__ int limit;
__managed__ int out[32];

__global__ void sum_four(const int4* items) {
  const int4 four = items[threadIdx.x];  //~[vector] error: out-of-bounds (too_wide)
  out[threadIdx.x] = four.x + four.y + four.z + four.w;
}

__global__ void reverse(int offset) {
  extern __shared__ int tile[];
  tile[threadIdx.x + offset] = 1;  //~[dynamic] error: out-of-bounds (dynamic_shared_overrun)
  //~^[far] error: out-of-bounds (outside_shared_memory)
  __syncthreads();
  out[threadIdx.x] = tile[31 - threadIdx.x];
}

__global__ void count_digit(int digit) {
  int counts[10] = {};
  ++counts[digit];  //~[local] error: out-of-bounds (outside_local_memory)
  out[0] = counts[out[1]];
}

__global__ void weigh(const __grid_constant__ Weights weights, int which) {
  out[0] = weights.of[which];  //~[argument] error: out-of-bounds (outside_parameters)
}

__global__ void clear(int* cell) {
  *cell = 0;  //~[null] error: invalid-address (null_pointer)
}

__global__ void tally(bool is_private) {
  int own = 0;
  atomicAdd(is_private ? &own : out, 1);  //~[tally] error: invalid-address (atomic_on_local)
  out[1] = own;
}

__global__ void read_cached(bool is_staged) {
  __shared__ int staged;
  staged = 1;
  out[1] = __ldg(is_staged ? &staged : out);  //~[cached] error: invalid-address (not_global_memory)
}

__global__ void raise_limit(bool is_default) {
  *(is_default ? &limit : out) = 9;  //~[constant] error: invalid-address (read_only_memory)
}

__global__ void release(int* items) {
  free(items);  //~[free] error: invalid-address (bad_free)
}

int main(int, char** argv) {
  const auto is = [=](const char* name) { return std::strcmp(argv[1], name) == 0; };
  int* six;
  cudaMalloc(&six, 6 * sizeof(int));
  cudaMemset(six, 0, 6 * sizeof(int));
  if (is("vector")) sum_four<<<1, 2>>>((int4*)six);
  if (is("dynamic")) reverse<<<1, 32, 32>>>(0);  // the size is in bytes
  if (is("far")) reverse<<<1, 32, 32 * sizeof(int)>>>(1 << 20);
  if (is("local")) count_digit<<<1, 1>>>('7');
  if (is("argument")) weigh<<<1, 1>>>({}, 40);
  if (is("null")) clear<<<1, 1>>>(nullptr);
  if (is("tally")) tally<<<1, 1>>>(true);
  if (is("cached")) read_cached<<<1, 1>>>(true);
  if (is("constant")) raise_limit<<<1, 1>>>(true);
  if (is("free")) release<<<1, 1>>>(six);
  cudaDeviceSynchronize();
}
