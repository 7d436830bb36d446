// Each thread allocates a node on the device's heap and pushes it on a list. A second kernel adds
// them up.
// new and delete in kernels.
//@ run
//@   gpu prints: result: 2016
#include <cstdio>
struct Node {
  Node* next;
  int value;
};
__device__ unsigned long long head;
__global__ void push() {
  Node* n = new Node;
  n->value = threadIdx.x;
  n->next = (Node*)atomicExch(&head, (unsigned long long)n);
}
__global__ void drain(int* sum) {
  *sum = 0;
  for (Node *n = (Node*)head, *next; n; n = next) {
    next = n->next;
    *sum += n->value;
    delete n;
  }
}
int main() {
  int* sum;
  cudaMallocManaged(&sum, 4);
  push<<<1, 64>>>();
  drain<<<1, 1>>>(sum);
  cudaDeviceSynchronize();
  printf("result: %d\n", *sum);
}
