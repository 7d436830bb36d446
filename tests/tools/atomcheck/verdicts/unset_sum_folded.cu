// The loop is unrolled, and the compiler folds the unset sum into its first addition.
__global__ void blur(const float* in, float* out) {
  float sum;
  for (int n = 0; n < 3; ++n) sum += in[threadIdx.x + n];  // <-- fault
  out[threadIdx.x] = sum / 3;
}

int main() {
  float* items;
  cudaMalloc(&items, 66 * sizeof(float));
  cudaMemset(items, 0, 66 * sizeof(float));
  blur<<<1, 32>>>(items, items + 34);
}
