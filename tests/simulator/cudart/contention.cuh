// Operations in which all the threads of a block meet in four cells. Each result is the same in
// whatever order they come.
#pragma once

#include "simulator/cudart/define_operation.cuh"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and string literals.
namespace atomlab::test {

inline constexpr unsigned contended_cells = 4;

// What is known of the atomics on a cell when each thread brings an operand of its own.
enum class Mixed {
  unknown,
  commute,  // its last value
  permute   // the values that it has held, as of an exchange
};

template <class Bits>
__device__ uint4 sixteen_bytes(Word x, Word y) {
  return sizeof(Bits) == 8 ? make_uint4(x, x >> 32, y, y >> 32) : make_uint4(x, y, y, x);
}

__device__ inline Word scrambled(Word x) {
  x = (x ^ x >> 31) * 0x9E3779B97F4A7C15;
  return x ^ x >> 29;
}

// A sum over the pieces that are each atomic, so that it does not matter which come together.
template <unsigned piece_bits>
__device__ Word hash_of(uint4 v) {
  const Word low = v.x | Word{v.y} << 32, high = v.z | Word{v.w} << 32;
  if constexpr (piece_bits == 128) {
    return scrambled(scrambled(low) + high);
  } else {
    Word sum = 0;
    for (unsigned at = 0; at < 128; at += piece_bits)
      sum += scrambled(((at < 64 ? low : high) >> at % 64 << (64 - piece_bits)) + at);
    return sum;
  }
}

// With one operand for all its threads, a cell goes through the same values in any order, and each
// is returned once. A second round gives each thread its own.
template <class Bits, unsigned piece_bits, Mixed mixed, class Update>
__device__ Word contend(const Operands* in, uint4* cells, Word kept_bits, Update update) {
  __shared__ unsigned long long returned[contended_cells];
  const unsigned me = threadIdx.x, cell = me % contended_cells;
  in += blockIdx.x * operation_threads;
  const uint4 first = sixteen_bytes<Bits>(in[cell].a & kept_bits, in[cell].c & kept_bits);
  Word result = 0;
#pragma unroll 1
  for (unsigned round = 0; round < (mixed == Mixed::unknown ? 1 : 2); ++round) {
    if (me == cell) {
      cells[cell] = first;
      returned[cell] = 0;
    }
    __syncthreads();
    const Operands& from = in[round == 0 ? cell : me];
    uint4 value = sixteen_bytes<Bits>(from.b & kept_bits, from.a & kept_bits);
    update(cells + cell, value, first);
    if (round == 0 || mixed == Mixed::permute)
      atomicAdd(returned + cell, hash_of<piece_bits>(value));
    __syncthreads();
    result = scrambled(result) + returned[cell] + hash_of<piece_bits>(cells[cell]);
    __syncthreads();
  }
  return result;
}

static __device__ uint4 global_cells[4096 / operation_threads][contended_cells];

// The text has its operand in %0 to %3, where it leaves what the atomic returns, and also in h0 to
// h7 and in d0 and d1. %4 is the cell's address, and %5 to %8, or e0 and e1, are its first value.
// Doubles are kept finite, since nothing says which NaN's payload a sum has.
#define CONTEND(name, format, piece_bits, mixed, cells, address, text)                             \
  OPERATION("contended: " name, i64, format, exact,                                                \
            [[maybe_unused]] __shared__ uint4 shared_cells[contended_cells];                       \
            result = contend<format##_bits, piece_bits, Mixed::mixed>(                             \
                in, cells, ~(Word{Format::format == Format::f64} << 62),                           \
                [](uint4* cell, uint4& v, uint4 first) {                                           \
                  asm volatile(                                                                    \
                      "{ .reg .pred p; .reg .b16 h<8>; .reg .b32 w<3>; .reg .b64 d<6>, e<2>; "     \
                      "mov.b32 {h0, h1}, %0; mov.b32 {h2, h3}, %1; mov.b32 {h4, h5}, %2; "         \
                      "mov.b32 {h6, h7}, %3; mov.b64 d0, {%0, %1}; mov.b64 d1, {%2, %3}; "         \
                      "mov.b64 e0, {%5, %6}; mov.b64 e1, {%7, %8}; " text "; }"                    \
                      : "+r"(v.x), "+r"(v.y), "+r"(v.z), "+r"(v.w)                                 \
                      : "l"(address(cell)), "r"(first.x), "r"(first.y), "r"(first.z), "r"(first.w) \
                      : "memory");                                                                 \
                }))

// `form` is a macro that makes the text from the opcode and its modifiers.
#define CONTEND_IN_GLOBAL(format, piece_bits, mixed, form, opcode, rest)                         \
  CONTEND(opcode ".global." rest " " #form, format, piece_bits, mixed, global_cells[blockIdx.x], \
          __cvta_generic_to_global, form(opcode ".global." rest))
#define CONTEND_IN_BOTH(format, piece_bits, mixed, form, opcode, rest)               \
  CONTEND_IN_GLOBAL(format, piece_bits, mixed, form, opcode, rest)                   \
  CONTEND(opcode ".shared." rest " " #form, format, piece_bits, mixed, shared_cells, \
          __cvta_generic_to_shared, form(opcode ".shared." rest))

// clang-format off
#define RETURNS_16(name) name " h0, [%4], h0; mov.b32 %0, {h0, h1}"
#define RETURNS_32(name) name " %0, [%4], %0"
#define RETURNS_64(name) name " d0, [%4], d0; mov.b64 {%0, %1}, d0"
#define SILENT_16(name) name " [%4], h0"
#define SILENT_32(name) name " [%4], %0"
#define SILENT_64(name) name " [%4], d0"
#define CONTENDED(format, bits, piece_bits, mixed, rest) \
  CONTEND_IN_BOTH(format, piece_bits, mixed, RETURNS_##bits, "atom", rest) \
  CONTEND_IN_BOTH(format, piece_bits, mixed, SILENT_##bits, "red", rest)
// clang-format on

}  // namespace atomlab::test
// NOLINTEND(bugprone-macro-parentheses)
