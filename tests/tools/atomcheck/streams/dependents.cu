// Programmatic dependent launches. With no argument, every right way to wait; with one, that
// mistake.
// Each right way to be ordered after a predecessor, in a stream and in a graph.
//@ run right: -arch=sm_90
//@   gpu prints: sum 3456
//@ run late: -arch=sm_90 --schedule late
//@   gpu prints: sum 3456
// One thread's wait is not the others', and they read too soon.
//@ run one_alone: -arch=sm_90 --schedule late -- one_alone
//@   prints: sum 2
//@   says: cudaGridDependencySynchronize
// A fence after the trigger releases nothing.
//@ run late_fence: -arch=sm_90 -- late_fence
//@   says: cudaGridDependencySynchronize
// The kernels between let the last one start before they have waited.
//@ run chain: -arch=sm_90 -- chain
//@   says: cudaGridDependencySynchronize
#include <cstdio>
#include <string>

enum Trigger { at_start, at_exit, after_fence, before_fence };

template <Trigger trigger>
__global__ void produce(int* data) {
  if (trigger == at_start || trigger == before_fence) cudaTriggerProgrammaticLaunchCompletion();
  data[threadIdx.x] = 1;  //~[one_alone late_fence chain] error: race (before_dependency_wait)
  if (trigger == after_fence || trigger == before_fence) __threadfence();
  __syncthreads();
  if (trigger == after_fence) cudaTriggerProgrammaticLaunchCompletion();
}

enum Wait { never, each_thread, one_in_block, one_in_warp, one_by_flag, one_in_grid, one_alone };
__device__ int grid_flag;

__device__ void hand_on(int* flag, bool is_first) {
  if (is_first) {
    cudaGridDependencySynchronize();
    __threadfence();
    atomicExch(flag, 1);
  }
  while (atomicAdd(flag, 0) == 0) {
  }
  __threadfence();
}

template <Wait wait>
__global__ void consume(const int* data, int* sum) {
  __shared__ int flag;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  const bool is_first = threadIdx.x % (wait == one_in_warp ? 32 : 64) == 0;
  if (wait == one_by_flag) hand_on(&flag, is_first);
  if (wait == one_in_grid) hand_on(&grid_flag, is_first && blockIdx.x == 0);
  if (wait == each_thread) cudaGridDependencySynchronize();
  if (is_first && (wait == one_in_block || wait == one_in_warp || wait == one_alone))
    cudaGridDependencySynchronize();
  if (wait == one_in_block) __syncthreads();
  if (wait == one_in_warp) __syncwarp();
  atomicAdd(sum, data[threadIdx.x]);  //~[one_alone late_fence chain] also: before_dependency_wait
}

template <bool waits_first>
__global__ void between(const int*, int*) {
  if (waits_first) cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
}
__global__ void idle(const int*, int*) {}

int *data, *sum;
cudaStream_t stream;

void depend(void (*kernel)(const int*, int*)) {
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{2, 64, 0, stream, &early, 1};
  cudaLaunchKernelEx(&config, kernel, data, sum);
}

template <class... Dependents>
void chain(void (*first)(int*), Dependents... dependents) {
  cudaMemsetAsync(data, 0, 64 * sizeof(int), stream);
  first<<<1, 64, 0, stream>>>(data);
  (depend(dependents), ...);
}

void queue_right_ways() {
  chain(produce<at_start>, consume<each_thread>);
  chain(produce<at_start>, consume<one_in_block>);
  chain(produce<at_start>, consume<one_in_warp>);
  chain(produce<at_start>, consume<one_by_flag>);
  cudaMemcpyToSymbolAsync(grid_flag, sum + 1, sizeof(int), 0, cudaMemcpyDeviceToDevice, stream);
  chain(produce<at_exit>, consume<one_in_grid>);
  chain(produce<after_fence>, consume<never>);
  chain(produce<at_start>, between<true>, consume<never>);
  chain(produce<at_start>, idle, consume<each_thread>);
  chain(produce<at_start>, idle);
  consume<never><<<2, 64, 0, stream>>>(data, sum);  // an ordinary launch waits for all
  cudaMemsetAsync(data, 0, 64 * sizeof(int), stream);
  depend(consume<never>);  // it follows no kernel
}

template <class Queue>
void launch_as_graph(Queue queue) {
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  queue();
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph);
  for (int n = 0; n < 2; ++n) cudaGraphLaunch(ready, stream);
}

int main(int argc, char** argv) {
  const std::string mistake = argc > 1 ? argv[1] : "";
  cudaMalloc(&data, 64 * sizeof(int));
  cudaMalloc(&sum, 2 * sizeof(int));
  cudaMemset(sum, 0, 2 * sizeof(int));
  cudaStreamCreate(&stream);
  if (mistake.empty()) {
    queue_right_ways();
    launch_as_graph(queue_right_ways);
  }
  if (mistake == "one_alone") chain(produce<at_exit>, consume<one_alone>);
  if (mistake == "late_fence") chain(produce<before_fence>, consume<never>);
  if (mistake == "chain")
    launch_as_graph([] { chain(produce<at_start>, between<false>, idle, consume<never>); });
  int total = 0;
  cudaMemcpy(&total, sum, sizeof total, cudaMemcpyDeviceToHost);
  printf("sum %d\n", total);
}
