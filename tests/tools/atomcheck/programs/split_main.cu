// With split_bump.cu and split_report.cpp: a kernel calls a device function that is in another
// file.
// Three files, and a device call from one to another.
//@ run right: split_bump.cu split_report.cpp -rdc=true
//@   gpu prints: result: 80
//@ run bug: split_bump.cu split_report.cpp -rdc=true -DBUG
__device__ void bump(int* total);
void report(int total);
__global__ void count(int* total) { bump(total); }
int main() {
  int* total;
  cudaMallocManaged(&total, 4);
  *total = 0;
  count<<<2, 40>>>(total);
  cudaDeviceSynchronize();
  report(*total);
}
