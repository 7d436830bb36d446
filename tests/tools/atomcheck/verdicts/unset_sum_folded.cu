// The loop is unrolled, and the compiler folds the unset sum into its first addition.
// The compiler leaves a NaN in place of the variable.
//@ run
//@   says: float sum = 0
__global__ void blur(const float* in, float* out) {
  float sum;
  for (int n = 0; n < 3; ++n) sum += in[threadIdx.x + n];
  //~^ warning: uninitialized (computes_with_nan)
  out[threadIdx.x] = sum / 3;
}

int main() {
  float* items;
  cudaMalloc(&items, 66 * sizeof(float));
  cudaMemset(items, 0, 66 * sizeof(float));
  blur<<<1, 32>>>(items, items + 34);
}
