// A text is a list of words, and each word is a large number other than 0. For each word of the
// text, an editor wants to know how many times it occurs in the whole text.
//
// Solution: a CAS claims a slot for a word, or finds that the word has one already. The count is an
// atomic, and is read only in the next kernel, so nobody has to wait for it.
#include <cstdio>
#include <cstdlib>

constexpr int capacity = 4096, slots = 2 * capacity;
__managed__ unsigned word[capacity], key_in[slots];
__managed__ int times[capacity], count_in[slots];

// Where the search for a word starts. Different words may start at the same slot.
__device__ unsigned first_slot(unsigned key) { return slots - 1 - key % 509 * 16; }

// Both kernels have one thread for each word, and some to spare in the last block.
__global__ void tally(int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const unsigned key = word[i];
  unsigned slot = first_slot(key);
  for (int probe = 0; probe < slots; ++probe, slot = (slot + 1) % slots) {
    const unsigned found = atomicCAS(&key_in[slot], 0, key);
    if (found == 0 || found == key) break;
  }
  atomicAdd(&count_in[slot], 1);
}

__global__ void look_up(int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned slot = first_slot(word[i]);
  while (key_in[slot] != word[i]) slot = (slot + 1) % slots;
  times[i] = count_in[slot];
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  puts(cudaGetErrorString(error));
  exit(1);
}

int main(int argc, char** argv) {
  check(cudaSetDevice(0));
  const int n = argc > 1 ? argc - 1 : 200;  // the arguments are the input
  if (n > capacity) check(cudaErrorInvalidValue);
  for (int i = 0; i < n; ++i) {
    const unsigned number = argc > 1 ? strtol(argv[i + 1], nullptr, 10) : i * i % 97;
    word[i] = (2 * number * number + 1) * 2654435761U;  // equal numbers give equal words
  }
  tally<<<(n + 63) / 64, 64>>>(n);
  look_up<<<(n + 63) / 64, 64>>>(n);
  check(cudaDeviceSynchronize());
  printf("answer:");
  for (int i = 0; i < n; ++i) printf(" %d", times[i]);
  printf("\n");
}
