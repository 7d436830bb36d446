// Makes 256 deposits, one per thread, spread over eight accounts.
// Each account should end with the sum of the deposits made to it.
// The bug: a struct is copied out of global memory instead of referenced, so the atomic targets the
// thread's own local copy.
// On an H100 it went wrong in 3 of 3 runs, and compute-sanitizer's memcheck reported it.
//@ run bug
//~?[bug] error: trap (trap)
//@ run fixed: -DFIXED
//@   gpu prints: result: 0 of 8 balances wrong
#include <cstdio>

struct Account {
  int number;
  int balance;
};

__global__ void deposit(Account* accounts, int count) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef FIXED
  Account& account = accounts[t % count];
#else
  Account account = accounts[t % count];
#endif
  atomicAdd(&account.balance, t + 1);
}

int main() {
  const int count = 8, deposits = 256;
  Account accounts[count];
  int expected[count] = {0};
  for (int a = 0; a < count; a++) accounts[a] = {100 + a, 0};
  for (int t = 0; t < deposits; t++) expected[t % count] += t + 1;

  Account* d_accounts;
  cudaMalloc(&d_accounts, sizeof(accounts));
  cudaMemcpy(d_accounts, accounts, sizeof(accounts), cudaMemcpyHostToDevice);

  deposit<<<2, deposits / 2>>>(d_accounts, count);
  cudaError_t err = cudaDeviceSynchronize();
  if (err != cudaSuccess) printf("CUDA error: %s\n", cudaGetErrorString(err));
  cudaMemcpy(accounts, d_accounts, sizeof(accounts), cudaMemcpyDeviceToHost);
  cudaFree(d_accounts);

  int wrong = 0;
  for (int a = 0; a < count; a++) wrong += accounts[a].balance != expected[a];
  printf("result: %d of %d balances wrong\n", wrong, count);
  return wrong == 0 ? 0 : 1;
}
