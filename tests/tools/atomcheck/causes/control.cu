// Calls, branches and checks that go wrong. The argument chooses one.
//@ run assert: -- assert
//@ run null: -- null
//@ run cast: -- cast
//@ run recursion: -- recursion
//@ run table: -- table
//@ run unset: -- unset
#include <cassert>
#include <cstring>

using Unary = int (*)(int);
__managed__ int out[32];

__global__ void check_size(int size) {
  assert(size % 32 == 0);  //~[assert] error: trap (assertion)
}

__device__ int add(int a, int b) { return a + b; }
__device__ int negate(int a) { return -a; }
__device__ Unary operations[3] = {negate, (Unary)add};

__global__ void apply(int which) {
  out[0] = operations[which](1);  //~[null] error: trap (not_a_function)
  //~^[cast] error: trap (wrong_function_type)
}

// A node that is its own parent has no root.
__device__ __noinline__ int find_root(int node) {
  if (out[node] < 0) return node;
  return out[node] = find_root(out[node]);  //~[recursion] error: trap (stack_overflow)
}
__global__ void find() { out[1] = find_root(0); }

// This takes PTX, since nvcc tests the range before it uses a jump table.
__global__ void jump(unsigned choice) {
  asm volatile(
      "{ cases: .branchtargets first, second; brx.idx %0, cases; first: nanosleep.u32 1; second: "
      "}" ::"r"(choice));  //~[table] error: trap (outside_switch)
}

__global__ void add_up(int size) {
  int sum;
  for (int i = 0; i < size; ++i) sum += out[i];  //~[unset] error: uninitialized (unset_variable)
  out[31] = sum;
}

int main(int, char** argv) {
  const auto is = [=](const char* name) { return std::strcmp(argv[1], name) == 0; };
  if (is("assert")) check_size<<<1, 1>>>(100);
  if (is("null")) apply<<<1, 1>>>(2);
  if (is("cast")) apply<<<1, 1>>>(1);
  if (is("recursion")) find<<<1, 1>>>();
  if (is("table")) jump<<<1, 1>>>(2);
  if (is("unset")) add_up<<<1, 1>>>(8);
  cudaDeviceSynchronize();
}
