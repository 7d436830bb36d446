// A text is a list of words, and each word is a large number other than 0. For each word of the
// text, an editor wants to know how many times it occurs in the whole text.
//
// Your task: write tally and look_up, so that times[i] is the number of words that equal word[i].
// Slot s of the table has a word in key_in[s], and its count in count_in[s]. There are more slots
// than the text has words, and all start as 0. main makes one word from each number of the input.
#include <cstdio>
#include <cstdlib>

constexpr int capacity = 4096, slots = 2 * capacity;
__managed__ unsigned word[capacity], key_in[slots];
__managed__ int times[capacity], count_in[slots];

// Where the search for a word starts. Different words may start at the same slot.
__device__ unsigned first_slot(unsigned key) { return slots - 1 - key % 509 * 16; }

// Both kernels have one thread for each word, and some to spare in the last block.
__global__ void tally(int n) {
  // Your code goes here.
}

__global__ void look_up(int n) {
  // And here.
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
