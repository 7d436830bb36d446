// Setting a bit-field loads the word around it, of which some bits are never set. With no argument
// this is correct. "unset" tests a field that was left out, and "bitmap" sets bits in plain numbers
// that were never cleared.
// Setting a bit-field loads and stores the unset bits around it.
//@ run right
//@   gpu prints: count 32, ages 270 270 270 270
// A field that was never set is tested.
//@ run unset: -- unset
//@   says: decides a branch
// Numbers have no padding.
//@ run bitmap: -- bitmap
//@   says: reaches a result
#include <cstdio>
#include <string>

template <class Word>
struct Cell {
  Word alive : 1, kind : 2, age : 3;
};

template <class Word>
__device__ void set(Cell<Word>& cell, int i) {
  cell.alive = 1;
  if (i % 2 == 0) cell.kind = i % 3;
  cell.age = i % 7;
  if (i % 2 != 0) cell.kind = 3;
}

template <class Word>
__global__ void fill(Cell<Word>* direct, Cell<Word>* staged, Cell<Word>* own, int n) {
  __shared__ Cell<Word> tile[32];
  Cell<Word> mine[16];
  const int i = threadIdx.x;
  set(direct[i], i);
  set(tile[i], i);
  set(mine[i % n], i);
  __syncthreads();
  staged[i] = tile[31 - i];
  own[i] = mine[(i + n) % n];
}

template <class Word>
int total_age() {
  Cell<Word>*cells, copy[96];
  cudaMalloc(reinterpret_cast<void**>(&cells), sizeof copy);
  fill<<<1, 32>>>(cells, cells + 32, cells + 64, 16);
  cudaMemcpy(copy, cells, sizeof copy, cudaMemcpyDeviceToHost);
  int total = 0;
  for (const Cell<Word>& cell : copy) total += cell.alive * cell.age;
  return total;
}

// nvcc compares and increases the whole word, with the unset field in it.
struct Tally {
  unsigned colour : 8, count : 24;
};
__global__ void start(Tally* tally) { tally[threadIdx.x].count = threadIdx.x; }
__global__ void grow(Tally* tally) {
  if (tally[threadIdx.x].count > 20) ++tally[threadIdx.x].count;
}

int last_count() {
  Tally *tally, copy[32];
  cudaMalloc(&tally, sizeof copy);
  start<<<1, 32>>>(tally);
  grow<<<1, 32>>>(tally);
  cudaMemcpy(copy, tally, sizeof copy, cudaMemcpyDeviceToHost);
  return copy[31].count;
}

__global__ void revive(Cell<unsigned>* cells) {
  cells[threadIdx.x].alive = 1;  //~[unset] error: uninitialized (unset_global_memory)
  __syncthreads();
  if (cells[31 - threadIdx.x].age > 2) printf("old\n");
}

__global__ void mark(unsigned* bitmap) {
  bitmap[threadIdx.x] |= 4;  //~[bitmap] error: uninitialized (unset_global_memory)
}

int main(int count, char** arguments) {
  const std::string fault = count > 1 ? arguments[1] : "";
  unsigned *words, copy[32];
  cudaMalloc(&words, sizeof copy);
  if (fault == "unset") revive<<<1, 32>>>(reinterpret_cast<Cell<unsigned>*>(words));
  if (fault == "bitmap") mark<<<1, 32>>>(words);
  if (!fault.empty()) return cudaMemcpy(copy, words, sizeof copy, cudaMemcpyDeviceToHost);
  printf("count %d, ages %d %d %d %d\n", last_count(), total_age<unsigned char>(),
         total_age<unsigned short>(), total_age<unsigned>(), total_age<unsigned long long>());
}
