// A long kernel stores its result last. Only then does the program make the stream that reads it.
// The second stream is made after a long launch on the first.
//@ run
constexpr int size = 1 << 17;
__device__ int items[size], result, copied;
__global__ void fill() {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  items[i] = i;
  if (i == size - 1) result = 1;  //~ error: race (streams_unordered)
}
__global__ void copy() { copied = result; }  //~ also: streams_unordered
int main() {
  fill<<<size / 256, 256>>>();
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  copy<<<1, 1, 0, stream>>>();
  cudaDeviceSynchronize();
}
