// Each block mirrors a tile through shared memory, and lacks the barrier between the two halves.
constexpr int side = 16;

__device__ int image[2 * side][2 * side];

__global__ void mirror() {
  __shared__ int tile[side][side];
  int& pixel = image[blockIdx.y * side + threadIdx.y][blockIdx.x * side + threadIdx.x];
  tile[threadIdx.y][threadIdx.x] = pixel;
  pixel = tile[side - 1 - threadIdx.y][threadIdx.x];
}

int main() {
  mirror<<<dim3(2, 2), dim3(side, side)>>>();
  return cudaDeviceSynchronize();
}
