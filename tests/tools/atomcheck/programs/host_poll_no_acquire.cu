// A resident kernel cubes the numbers that the host posts to a mailbox in mapped memory.
// A kernel and the host take turns through mapped memory, while the kernel runs.
//@ run
//@   gpu prints: result: 225 (expected 225)
#include <cstdio>
#include <cstdlib>
#include <cuda/atomic>

#define CHECK(call)                                                       \
  do {                                                                    \
    cudaError_t e_ = (call);                                              \
    if (e_ != cudaSuccess) {                                              \
      fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(e_)); \
      exit(2);                                                            \
    }                                                                     \
  } while (0)

using Flag = cuda::atomic_ref<int, cuda::thread_scope_system>;
struct Mailbox {
  int asked, answered, question, answer;
};
const int JOBS = 5;

__global__ void serve(Mailbox* box) {
  for (int job = 1; job <= JOBS; job++) {
    while (Flag(box->asked).load(cuda::memory_order_acquire) != job) {
    }
    int q = box->question;
    box->answer = q * q * q;
    Flag(box->answered).store(job, cuda::memory_order_release);
  }
}

int main() {
  Mailbox *box, *deviceBox;
  CHECK(cudaHostAlloc(&box, sizeof(Mailbox), cudaHostAllocMapped));
  CHECK(cudaHostGetDevicePointer(&deviceBox, box, 0));
  *box = Mailbox{0, 0, 0, 0};

  serve<<<1, 1>>>(deviceBox);
  CHECK(cudaGetLastError());
  int sum = 0;
  for (int job = 1; job <= JOBS; job++) {
    box->question = job;
    Flag(box->asked).store(job, cuda::memory_order_release);
    while (Flag(box->answered).load(cuda::memory_order_acquire) != job) {
    }
    sum += box->answer;
  }
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaFreeHost(box));
  printf("result: %d (expected %d)\n", sum, 225);
  return sum == 225 ? 0 : 1;
}
