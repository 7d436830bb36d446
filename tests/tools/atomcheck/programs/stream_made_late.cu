// A long kernel stores its result last. Only then does the program make the stream that reads it.
constexpr int size = 1 << 17;
__device__ int items[size], result, copied;
__global__ void fill() {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  items[i] = i;
  if (i == size - 1) result = 1;  // <-- fault
}
__global__ void copy() { copied = result; }
int main() {
  fill<<<size / 256, 256>>>();
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  copy<<<1, 1, 0, stream>>>();
  cudaDeviceSynchronize();
}
