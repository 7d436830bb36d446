// CUDA C++ itself, and the runtime calls that name a kernel or a variable.

#include <array>

#include "each_thread.cuh"

namespace atomlab::test {
namespace {

__device__ int table[4] = {10, 20, 30, 40};
__device__ int* third = &table[2];
__device__ const char* word = "atom";
__constant__ short weights[4] = {-1, 2, -3, 4};
__constant__ struct {
  char tag;
  double scale;
} mixed = {'x', 2.5};
__device__ int written[2];
__constant__ int addend;
__managed__ int managed_total = 5;

__global__ void read_variables(int* out) {
  const int t = threadIdx.x;
  out[t] = table[t] * weights[t] + *third + word[t] + mixed.tag * mixed.scale;
}

TEST(Memory, VariablesStartWithTheirInitialisers) {
  expect_each_thread(read_variables, 1, 4,
                     [](int t) { return std::array{-10, 40, -90, 160}[t] + 30 + "atom"[t] + 300; });
}

__device__ __noinline__ int describe(const int* p) {
  return *p * 10 + __isGlobal(p) + 2 * __isShared(p) + 3 * __isLocal(p) + 4 * __isConstant(p);
}

__constant__ int nine = 9;

__global__ void through_generic_pointers(int* out) {
  __shared__ int shared[4];
  const int t = threadIdx.x;
  int local[4];
  shared[t] = 7;
  local[t] = 8;
  const int* places[] = {table, &shared[t], &local[t], &nine};
  out[t] = describe(places[t]);
}

TEST(Memory, AGenericPointerReachesEverySpace) {
  expect_each_thread(through_generic_pointers, 1, 4,
                     [](int t) { return std::array{101, 72, 83, 94}[t]; });
}

__global__ void move_vectors(int* out) {
  __shared__ int4 wide[32];
  __shared__ char4 narrow[32];
  __shared__ double2 real[32];
  const int t = threadIdx.x;
  wide[t] = {t, 2 * t, 3 * t, 4 * t};
  narrow[t] = make_char4(-t, 1, t, -2);
  real[t] = {t + 0.5, 2};
  __syncthreads();
  const int4 w = wide[31 - t];
  const char4 n = narrow[31 - t];
  const double2 r = real[31 - t];
  const int2 g = __ldg(reinterpret_cast<const int2*>(out + 32));
  out[t] = w.x + w.y * w.z - w.w + n.x * n.w + n.y * n.z + r.x * r.y + g.x - g.y;
}

TEST(Memory, VectorsKeepTheirOrderAndSigns) {
  std::vector<int> values(34);
  values[32] = 1000;
  values[33] = 1;
  const DeviceBuffer<int> out("out", values);
  move_vectors<<<1, 32>>>(out.get());
  for (int n = 0; n < 32; ++n) values[31 - n] = 6 * n * n + 2 * n + 1000;
  EXPECT_EQ(out.to_host(), values);
}

__global__ void reverse_in_dynamic_shared(int* out) {
  extern __shared__ int dynamic[];
  __shared__ int base;
  if (threadIdx.x == 0) base = 1000 * blockIdx.x;
  dynamic[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = base + dynamic[blockDim.x - 1 - threadIdx.x];
}

TEST(Memory, EachBlockHasItsOwnStaticAndDynamicSharedMemory) {
  const auto expected = [](int t) { return t / 70 * 1000 + 69 - t % 70; };
  expect_each_thread(reverse_in_dynamic_shared, 3, 70, expected, 70 * sizeof(int));
}

TEST(Memory, MoreDynamicSharedMemoryMustBeAskedFor) {
  const auto expected = [](int t) { return 31 - t; };
  EXPECT_THROW(expect_each_thread(reverse_in_dynamic_shared, 1, 32, expected, 60000), CudaError);
  ASSERT_EQ(cudaFuncSetAttribute(reverse_in_dynamic_shared,
                                 cudaFuncAttributeMaxDynamicSharedMemorySize, 60000),
            cudaSuccess);
  expect_each_thread(reverse_in_dynamic_shared, 1, 32, expected, 60000);
}

__global__ void add_to_managed(int* allocated) {
  atomicAdd(&managed_total, 1);
  atomicAdd(allocated, 2);
}

TEST(Memory, HostAndDeviceShareManagedAndPinnedMemory) {
  int* managed = nullptr;
  int* pinned = nullptr;
  ASSERT_EQ(cudaMallocManaged(&managed, sizeof(int)), cudaSuccess);
  ASSERT_EQ(cudaMallocHost(&pinned, sizeof(int)), cudaSuccess);
  *managed = *pinned = 1;
  managed_total += 100;
  add_to_managed<<<2, 10>>>(managed);
  add_to_managed<<<1, 10>>>(pinned);
  finish_launch();
  EXPECT_EQ((std::array{managed_total, *managed, *pinned}), (std::array{135, 41, 21}));
  EXPECT_EQ(cudaFree(managed), cudaSuccess);
  EXPECT_EQ(cudaFreeHost(pinned), cudaSuccess);
}

__global__ void add_addend() { written[threadIdx.x] += addend; }

TEST(Symbols, AreCopiedToAndFrom) {
  const int five = 5;
  std::array<int, 2> values{};
  ASSERT_EQ(cudaMemcpyToSymbol(addend, &five, sizeof five), cudaSuccess);
  ASSERT_EQ(cudaMemcpyToSymbol(written, &five, sizeof five, sizeof five), cudaSuccess);
  add_addend<<<1, 2>>>();
  ASSERT_EQ(cudaMemcpyFromSymbol(values.data(), written, sizeof values), cudaSuccess);
  EXPECT_EQ(values, (std::array{5, 10}));

  std::size_t size = 0;
  void* address = nullptr;
  ASSERT_EQ(cudaGetSymbolSize(&size, table), cudaSuccess);
  EXPECT_EQ(size, sizeof table);
  ASSERT_EQ(cudaGetSymbolAddress(&address, table), cudaSuccess);
  ASSERT_EQ(cudaMemcpy(values.data(), address, sizeof values, cudaMemcpyDefault), cudaSuccess);
  EXPECT_EQ(values, (std::array{10, 20}));

  EXPECT_EQ(cudaMemcpyToSymbol(addend, values.data(), sizeof values), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyToSymbol(five, &five, sizeof five), cudaErrorInvalidSymbol);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidSymbol);
}

__host__ __device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void recurse(int* out) { out[threadIdx.x] = fibonacci(threadIdx.x % 10); }

TEST(Calls, Recurse) {
  expect_each_thread(recurse, 1, 40, [](int t) { return fibonacci(t % 10); });
}

struct Record {
  signed char small;
  double real;
  short list[3];
};

__device__ __noinline__ Record advance(Record record, int at, int& calls) {
  ++calls;
  record.list[at] += record.small;
  record.real *= 2;
  return record;
}

__global__ void pass_records(int* out, const Record record, signed char offset) {
  const int t = threadIdx.x;
  int calls = 0;
  const Record result = advance(advance(record, t, calls), t, calls);
  out[t] = result.list[t] + result.real + record.list[2 - t] + offset * calls;
}

TEST(Calls, PassStructuresByValueAndVariablesByReference) {
  const DeviceBuffer<int> out("out", 3);
  pass_records<<<1, 3>>>(out.get(), {-3, 250, {10, 20, 40}}, -1);
  EXPECT_EQ(out.to_host(), (std::vector{1042, 1032, 1042}));
}

struct Shape {
  __device__ virtual int area(int side) const = 0;
};
struct Square : Shape {
  __device__ int area(int side) const override { return side * side; }
};
struct Strip : Shape {
  int width = 3;
  __device__ int area(int side) const override { return side * width; }
};

__device__ int twice(int x) { return 2 * x; }
__device__ int negated(int x) { return -x; }
__device__ int (*functions[])(int) = {twice, negated, fibonacci};

__device__ __noinline__ int area_of(const Shape& shape, int side) { return shape.area(side); }

__global__ void call_indirectly(int* out) {
  const int t = threadIdx.x;
  const Square square;
  const Strip strip;
  const Shape* shapes[] = {&square, &strip};
  out[t] = area_of(*shapes[t % 2], t) + functions[t % 3](6);
}

TEST(Calls, GoThroughVirtualTablesAndFunctionPointers) {
  expect_each_thread(call_indirectly, 1, 40,
                     [](int t) { return t * (t % 2 == 0 ? t : 3) + std::array{12, -6, 8}[t % 3]; });
}

__device__ __noinline__ int read_neighbour(int* shared, int t) {
  shared[t] = 3 * t;
  __syncthreads();
  return shared[t ^ 32];
}

__global__ void synchronise_in_a_call(int* out) {
  __shared__ int shared[64];
  out[threadIdx.x] = read_neighbour(shared, threadIdx.x);
}

TEST(Calls, MayHoldABarrier) {
  expect_each_thread(synchronise_in_a_call, 1, 64, [](int t) { return 3 * (t ^ 32); });
}

__host__ __device__ int dispatch(int t) {
  int x = t;
  for (int round = 0; round < t % 5 + 1; ++round) {
    switch ((t + round) % 11) {
      case 0: x += 7; break;
      case 1: x *= 3; [[fallthrough]];
      case 2: x ^= 85; break;
      case 3: return -x;
      case 4: x /= t + 1; continue;
      case 5: x = fibonacci(x & 7); break;
      case 6: x %= t + 2; break;
      case 7: x -= round; break;
      case 8: x *= x & 15; break;
      default: x = 1;
    }
    ++x;
  }
  return x;
}

__global__ void switch_in_a_loop(int* out) { out[threadIdx.x] = dispatch(threadIdx.x); }

// nvcc makes a jump table only when it sees fit, so here is one for certain.
__global__ void jump_table(int* out) {
  asm("{ cases: .branchtargets zero, one, two; brx.idx %1, cases;"
      "zero: mov.u32 %0, 5; bra end; one: mov.u32 %0, 7; bra end; two: mov.u32 %0, 9; end: }"
      : "=r"(out[threadIdx.x])
      : "r"(threadIdx.x % 3));
}

TEST(Branches, EachThreadTakesItsOwnCase) {
  expect_each_thread(switch_in_a_loop, 1, 110, dispatch);
  expect_each_thread(jump_table, 1, 40, [](int t) { return 5 + t % 3 * 2; });
}

__global__ void active_lanes(int* out) { out[threadIdx.x] = __activemask() >> threadIdx.x % 32; }

TEST(Launch, AMaskHoldsItsOwnLaneAndNoneThatIsAbsent) {
  const DeviceBuffer<int> out("out", 37);
  active_lanes<<<1, 37>>>(out.get());
  EXPECT_EQ(out.to_host().back(), 1);
}

__global__ void coordinates(int* out) {
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  int lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  out[block * blockDim.x * blockDim.y * blockDim.z + thread] = 100 * lane + gridDim.z;
}

TEST(Launch, ThreadsFillWarpsWithXFastest) {
  expect_each_thread(coordinates, {2, 3, 4}, {5, 3, 7},
                     [](int t) { return t % 105 % 32 * 100 + 4; });
}

__global__ void __launch_bounds__(64) bounded() {}

TEST(Launch, ABadShapeIsAnErrorThatDoesNotStick) {
  const auto launch = [](dim3 grid, dim3 block) {
    coordinates<<<grid, block>>>(nullptr);
    return cudaGetLastError();
  };
  // Which error it is depends on the toolkit.
  EXPECT_NE(launch(0, 1), cudaSuccess);
  EXPECT_NE(launch(1, {32, 33}), cudaSuccess);
  EXPECT_NE(launch(1, {1, 1, 65}), cudaSuccess);
  EXPECT_NE(launch({1, 65536}, 1), cudaSuccess);
  bounded<<<1, 65>>>();
  EXPECT_NE(cudaGetLastError(), cudaSuccess);
  bounded<<<1, 64>>>();
  EXPECT_NO_THROW(finish_launch());
}

}  // namespace
}  // namespace atomlab::test
