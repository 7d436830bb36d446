// "The maximum is not the largest item"
//
// Eight threads hold a float each: -5 -8 -3 -6 -1 -4 -7 -2. Which is the largest, and where is the
// smallest? atomicMax and atomicMin take only integers, and each obvious way round that has a trap.
//
// minimal.cu, beside this file, is the first half of the lesson in plain CUDA. Start there, and
// read both beside docs/lessons/min_max.md.

#include <cuda/atomic>

#include "gold.hpp"
#include "harness/harness.hpp"
#include "launch.cuh"

using namespace atomlab;

__device__ unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// *best starts as the first item. The check and the store are two steps, so a thread can pass the
// check, be overtaken by a larger item, and then store over it.
__global__ void check_then_act(const float* items, float* best) {
  const float item = items[thread_index()];
  if (item > *best) *best = item;
}

// An atomic store repairs nothing. The gap is between the two steps, not inside the second.
__global__ void check_then_exch(const float* items, float* best) {
  const float item = items[thread_index()];
  if (item > *best) atomicExch(best, item);
}

// One step, so no race. But a float is a sign and a magnitude: read as ints, the bits of negative
// floats sort backwards. The result is still right as long as one item is positive.
__global__ void int_cast(const float* items, float* best) {
  atomicMax(reinterpret_cast<int*>(best), __float_as_int(items[thread_index()]));
}

// The fix: a key that sorts as the float does. Flipping every bit of a negative float turns its
// order round, and setting the top bit of the others puts them above.
constexpr unsigned top_bit = 0x80000000;

__device__ unsigned to_key(float value) {
  const unsigned bits = __float_as_uint(value);
  return (bits & top_bit) != 0 ? ~bits : bits | top_bit;
}

float from_key(unsigned key) {
  return std::bit_cast<float>((key & top_bit) != 0 ? key & ~top_bit : ~key);
}

__global__ void ordered_key(const float* items, unsigned* best_key) {
  atomicMax(best_key, to_key(items[thread_index()]));
}

// A CAS loop can apply any rule. This one keeps a NaN ("not a number", which 0.0f / 0.0f gives), so
// that bad data cannot go unnoticed.
__device__ float larger(float best, float item) { return isnan(best) || best > item ? best : item; }

__device__ int first_guess(int* bits) {
  return cuda::atomic_ref<int, cuda::thread_scope_device>(*bits).load(cuda::memory_order_relaxed);
}

// atomicCAS compares bits, but this loop compares floats, and NaN does not equal itself. Once *best
// is NaN, every success looks like a failure. With while (true), the kernel would never end.
__global__ void cas_floats(const float* items, float* best, unsigned* gave_up) {
  const float item = items[thread_index()];
  int* bits = reinterpret_cast<int*>(best);
  float old = __int_as_float(first_guess(bits));
  // The limit is only here to stop this bug from hanging a GPU. Real failures cannot use it up.
  for (unsigned tries = 0; tries < gridDim.x * blockDim.x; ++tries) {
    const int wanted = __float_as_int(larger(old, item));
    const float found = __int_as_float(atomicCAS(bits, __float_as_int(old), wanted));
    if (found == old) return;
    old = found;
  }
  atomicAdd(gave_up, 1);
}

// The fix: compare the bits, as atomicCAS does. Now the loop needs no limit, so nobody gives up.
__global__ void cas_bits(const float* items, float* best, unsigned* /*gave_up*/) {
  const float item = items[thread_index()];
  int* bits = reinterpret_cast<int*>(best);
  int old = first_guess(bits);
  while (true) {
    const int wanted = __float_as_int(larger(__int_as_float(old), item));
    if (wanted == old) return;  // a maximum only rises, so an item that has lost needs no CAS
    const int found = atomicCAS(bits, old, wanted);
    if (found == old) return;
    old = found;
  }
}

// Where is the smallest item? The minimum is right, but the index is check-then-act again: a
// thread that led for a moment can store its index after the winner has.
__global__ void argmin_two_words(const float* items, unsigned* least_key, unsigned* index) {
  const unsigned i = thread_index();
  const unsigned key = to_key(items[i]);
  if (key < atomicMin(least_key, key)) *index = i;
}

// The fix: one 64-bit word, so that both change in one step. The key is the high half and decides.
// The index is the low half, so of equal items the first wins, in every order.
__global__ void argmin_packed(const float* items, unsigned long long* least) {
  const unsigned i = thread_index();
  atomicMin(least, static_cast<unsigned long long>(to_key(items[i])) << 32 | i);
}

// The host side: launch, and hand the results to gold.hpp. The find_max helpers are in launch.cuh.

Outcome run_check_then_act(const Run& run) {
  return gold::judge_racy_max(run, find_max(run, check_then_act));
}

Outcome run_check_then_exch(const Run& run) {
  return gold::judge_racy_max(run, find_max(run, check_then_exch));
}

Outcome run_int_cast(const Run& run) { return gold::judge_int_cast(run, find_max(run, int_cast)); }

Outcome run_ordered_key(const Run& run) {
  const DeviceBuffer items("items", gold::items(run));
  const DeviceValue best_key("best_key", 0U);
  ordered_key<<<run.blocks, run.threads>>>(items, best_key);
  finish_launch();
  return gold::judge_max(run, from_key(best_key.to_host()));
}

Outcome run_cas_floats(const Run& run) {
  if (run.total_threads() > 1024) {
    throw Skip{"n threads can make n * n tries, which takes too long above 1024 threads"};
  }
  return find_max_by_cas(run, cas_floats, /*compares_floats=*/true);
}

Outcome run_cas_bits(const Run& run) {
  return find_max_by_cas(run, cas_bits, /*compares_floats=*/false);
}

Outcome run_argmin_two_words(const Run& run) {
  const DeviceBuffer items("items", gold::items(run));
  const DeviceValue least_key("least_key", ~0U), index("index", ~0U);
  argmin_two_words<<<run.blocks, run.threads>>>(items, least_key, index);
  finish_launch();
  return gold::judge_racy_argmin(run, index.to_host(), from_key(least_key.to_host()));
}

Outcome run_argmin_packed(const Run& run) {
  const DeviceBuffer items("items", gold::items(run));
  const DeviceValue least("least", ~0ULL);
  argmin_packed<<<run.blocks, run.threads>>>(items, least);
  finish_launch();
  const unsigned long long word = least.to_host();
  return gold::judge_argmin_packed(run, word & 0xffffffff, from_key(word >> 32));
}

// For the --html page, which would otherwise show a key as a large integer.
std::string key_text(std::uint64_t key) {
  const float value = from_key(key);
  return std::isnan(value) ? "none yet" : "key(" + to_text(Fact("", value)).substr(1) + ")";
}
std::string packed_text(std::uint64_t word) {
  return word == ~0ULL ? "none yet"
                       : key_text(word >> 32) + " at " + std::to_string(unsigned(word));
}

int main(int argc, char** argv) {
  const Numbers many{{"blocks", 64}, {"threads", 256}};
  const char* use_key = "Make the check and the store one step: atomicMax, as in ordered_key.";
  // clang-format off
  const Lesson lesson{
    .name = "min_max",
    .title = "The maximum is not the largest item",
    .question = "Each thread holds a float: by default -5 -8 -3 -6 -1 -4 -7 -2. Which is the "
                "largest, and at which index is the smallest?",
    .expected = "For those items, the maximum is -1 and the index is 1. The cas variants turn one "
                "item into NaN (not a number), and should report that NaN as the maximum.",
    .why = "The check and the store must be one atomic step. Give atomicMax integers that sort as "
           "the floats do. Let a CAS loop compare bits, because a NaN does not equal itself.",
    .next = {"--variant int_cast --top 0     # predict the result first",
             "--variant cas_floats --nan 0   # how many threads give up?"},
    .threads = 8,
    .parameters = {
      {.name = "top", .value = -1, .min = -1000000, .max = 1000000, .help = "The largest item"},
      {.name = "step", .value = 1, .min = 0, .max = 1000,
       .help = "The gap between items; 0 makes them all equal"},
      {.name = "nan", .value = 3, .min = -1, .max = 1 << 24,
       .help = "Which item is NaN in the cas variants; -1 for none"}},
    .variants = {
      {.name = "check_then_act", .kind = Kind::racy, .run = run_check_then_act,
       .gold = gold::predict_max,
       .summary = "if (item > *best) *best = item", .larger = many, .advice = use_key},
      {.name = "check_then_exch", .kind = Kind::racy, .run = run_check_then_exch,
       .gold = gold::predict_max,
       .summary = "an atomic store is still a second step", .larger = many, .advice = use_key},
      {.name = "int_cast", .kind = Kind::correct, .run = run_int_cast,
       .gold = gold::predict_int_cast, .summary = "atomicMax on the float's bits, read as an int"},
      {.name = "ordered_key", .kind = Kind::correct, .run = run_ordered_key,
       .gold = gold::predict_max,
       .summary = "the fix: atomicMax on an integer that sorts as the float does", .is_fix = true},
      {.name = "cas_floats", .kind = Kind::racy, .run = run_cas_floats, .gold = gold::predict_cas,
       .summary = "a CAS loop that compares floats never gets past a NaN", .larger = {{"nan", 0}}},
      {.name = "cas_bits", .kind = Kind::correct, .run = run_cas_bits, .gold = gold::predict_cas,
       .summary = "the fix: compare bits, so the loop ends, and reports any NaN"},
      {.name = "argmin_two_words", .kind = Kind::racy, .run = run_argmin_two_words,
       .gold = gold::predict_argmin,
       .summary = "atomicMin on the value, then a store of its index", .larger = many,
       .advice = "Pack the value and its index into one 64-bit word, and use one atomicMin on it."},
      {.name = "argmin_packed", .kind = Kind::correct, .run = run_argmin_packed,
       .gold = gold::predict_argmin, .summary = "the fix: the value and its index in 64 bits"}},
    .readings = {{"best_key", key_text}, {"least_key", key_text}, {"least", packed_text}}};
  // clang-format on
  return run_lesson(lesson, argc, argv);
}
