// "The kernel is right, and the host reads zero"
//
// The kernel here is one atomicAdd, and has no race. Every mistake is in what the host queues on
// which stream, and in who waits for it.
//
// minimal.cu, beside this file, is the first mistake in plain CUDA. Start there, and read both
// beside docs/lessons/streams.md.

#include <chrono>
#include <cuda/atomic>

#include "gold.hpp"
#include "harness/harness.hpp"
#include "workbench.cuh"

using namespace atomlab;

// Every thread adds the same amount to the total.
__global__ void add(const int* amount, int* total) { atomicAdd(total, *amount); }

// The first mistake. A call on a stream only queues its work, and need not wait for it.
template <bool waits>
Outcome run_read_total(const Run& run) {
  const Workbench w(add);
  keep_busy(w.work);
  add<<<run.blocks, run.threads, 0, w.work>>>(w.amount, w.total);
  check(cudaMemcpyAsync(w.pinned, w.total, sizeof(int), cudaMemcpyDefault, w.work), "copying");
  if (waits) check(cudaStreamSynchronize(w.work), "waiting");  // the fix
  const int seen = *w.pinned;
  finish_launch();
  return gold::judge_one_batch(run, seen);
}

// The second mistake. The total is cleared on one stream, and added to on another. That the host
// queued the clearing first means nothing.
template <bool links>
Outcome run_two_streams(const Run& run) {
  const Workbench w(add);
  keep_busy(w.other);
  check(cudaMemsetAsync(w.total, 0, sizeof(int), w.other), "clearing");
  if (links) {  // the fix: `work` waits for this point in `other`, and the host waits for nothing
    check(cudaEventRecord(w.event, w.other), "recording");
    check(cudaStreamWaitEvent(w.work, w.event), "linking");
  }
  add<<<run.blocks, run.threads, 0, w.work>>>(w.amount, w.total);
  return gold::judge_one_batch(run, w.final_total());
}

// The third mistake. A copy reads pinned memory when it runs, which may be after the host has put
// the next batch's amount there.
template <bool waits>
Outcome run_batches(const Run& run) {
  const Workbench w(add);
  keep_busy(w.work);
  for (int batch = 1; batch <= gold::batches; ++batch) {
    *w.pinned = batch;
    check(cudaMemcpyAsync(w.amount, w.pinned, sizeof(int), cudaMemcpyDefault, w.work), "copying");
    check(cudaEventRecord(w.event, w.work), "recording");
    add<<<run.blocks, run.threads, 0, w.work>>>(w.amount, w.total);
    if (waits) check(cudaEventSynchronize(w.event), "waiting");  // the fix: for the copy alone
  }
  return gold::judge_all_batches(run, w.final_total());
}

// A kernel can also tell the host itself, through pinned memory. It is the flag of lesson 10, with
// a scope that takes in the host.
using SystemFlag = cuda::atomic_ref<int, cuda::thread_scope_system>;

__global__ void host_flag(const int* total, int* result, int* flag) {
  *result = *total;
  SystemFlag(*flag).store(1, cuda::memory_order_release);
}

Outcome run_host_flag(const Run& run) {
  const Workbench w(add);
  int *result = w.pinned, *flag = w.pinned + 1;
  add<<<run.blocks, run.threads, 0, w.work>>>(w.amount, w.total);
  host_flag<<<1, 1, 0, w.work>>>(w.total, result, flag);

  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  bool is_up = false;
  while (!is_up && std::chrono::steady_clock::now() < deadline) {
    cudaStreamQuery(w.work);  // without such calls, CUDA does not promise that the kernels start
    is_up = SystemFlag(*flag).load(cuda::memory_order_acquire) == 1;
  }
  if (!is_up) finish_launch();  // this reports a kernel that failed, which raises no flag
  Outcome outcome = gold::judge_one_batch(run, *result);
  if (!is_up) outcome.caveat = Caveat::gave_up;
  finish_launch();
  return outcome;
}

// The fourth mistake. From compute capability 9.0, a launch can ask to start before the kernel
// ahead of it in the same stream has ended. The stream then no longer promises to wait.
__global__ void clear_slowly(int* total) {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();  // once every block is here, the next kernel may start
#endif
  pass_time();
  *total = 0;
}

template <bool waits>
__global__ void add_early(const int* amount, int* total) {
  const int mine = *amount;  // safe before the wait, since clear_slowly does not write it
#if __CUDA_ARCH__ >= 900
  if (waits) cudaGridDependencySynchronize();  // the fix: until clear_slowly has ended
#endif
  atomicAdd(total, mine);
}

template <bool waits>
Outcome run_overlap(const Run& run) {
  const Workbench w(add_early<waits>);
  if (w.architecture < 90) throw Skip{"it needs compute capability 9.0"};
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{run.blocks, run.threads, 0, w.work, &early, 1};

  clear_slowly<<<1, 1, 0, w.work>>>(w.total);
  check(cudaLaunchKernelEx(&config, add_early<waits>, w.amount, w.total), "launching");
  return gold::judge_one_batch(run, w.final_total());
}

int main(int argc, char** argv) {
  // clang-format off
  const Lesson lesson{
    .name = "streams",
    .title = "The kernel is right, and the host reads zero",
    .question = "The host queues a kernel in which every thread adds 1 to a total, and then a copy "
                "of that total. The kernel has no race. Why does the host read 0?",
    .expected = "The total is the number of threads. With three batches, which add 1, 2 and 3, it "
                "is six times that.",
    .why = "A launch, and most calls that end in Async, only queue their work. One stream's work "
           "runs in order, but the host and other streams do not wait for it unless they are told "
           "to: by a synchronise, or by an event.",
    .next = {"--variant wrong_stream --schedule lockstep   # the bug hides, and is still found",
             "--variant buffer_reused --threads 1 --blocks 1 --trace"},
    .blocks = 4,
    .threads = 25,
    .variants = {
      {.name = "no_wait", .kind = Kind::racy, .run = run_read_total<false>,
       .gold = gold::predict_one_batch, .summary = "read the result right after cudaMemcpyAsync"},
      {.name = "wait", .kind = Kind::correct, .run = run_read_total<true>,
       .gold = gold::predict_one_batch, .summary = "the fix: cudaStreamSynchronize first",
       .is_fix = true},
      {.name = "wrong_stream", .kind = Kind::racy, .run = run_two_streams<false>,
       .gold = gold::predict_one_batch, .summary = "clear the total on another stream"},
      {.name = "event", .kind = Kind::correct, .run = run_two_streams<true>,
       .gold = gold::predict_one_batch, .summary = "the fix: an event links the two streams"},
      {.name = "buffer_reused", .kind = Kind::racy, .run = run_batches<false>,
       .gold = gold::predict_all_batches,
       .summary = "refill a pinned buffer that a copy has yet to read"},
      {.name = "buffer_awaited", .kind = Kind::correct, .run = run_batches<true>,
       .gold = gold::predict_all_batches, .summary = "the fix: wait for an event behind the copy"},
      {.name = "host_flag", .kind = Kind::correct, .run = run_host_flag,
       .gold = gold::predict_one_batch,
       .summary = "a kernel raises a system-scope flag, and the host polls it"},
      {.name = "early_start", .kind = Kind::racy, .run = run_overlap<false>,
       .gold = gold::predict_one_batch, .summary = "let a kernel start before the one that clears"},
      {.name = "early_start_waits", .kind = Kind::correct, .run = run_overlap<true>,
       .gold = gold::predict_one_batch, .summary = "the fix: cudaGridDependencySynchronize"}}};
  // clang-format on
  return run_lesson(lesson, argc, argv);
}
