// Instructions that compute capabilities 8.0 and 9.0 add. newer_test.cu has those that take several
// threads or blocks to show.

#include "simulator/cudart/define_operation.cuh"

namespace atomlab::test {

// clang-format off
#define SMALL(format) \
  BINARY(format, "min." #format) BINARY(format, "max." #format) BINARY(format, "min.NaN." #format) \
  BINARY(format, "max.NaN." #format) TERNARY(format, "fma.rn.relu." #format)
SMALL(f16) SMALL(f16x2) SMALL(bf16) SMALL(bf16x2)
#define BRAIN(format) \
  BINARY(format, "add." #format) BINARY(format, "sub." #format) BINARY(format, "mul." #format) \
  TERNARY(format, "fma.rn." #format) UNARY(format, "neg." #format) UNARY(format, "abs." #format) \
  BINARY(format, "set.lt." #format "." #format) ATOM_AND_RED(format, "add.noftz." #format)
BRAIN(bf16) BRAIN(bf16x2)
COMPARE(bf16, "lt.bf16") COMPARE(bf16, "neu.bf16")
BINARY(f32, "min.NaN.f32") BINARY(f32, "max.NaN.f32")

#define NARROW(how) \
  PTX(bf16, f32, "cvt." how ".bf16.f32 %0, %1") PTX(bf16x2, f32, "cvt." how ".bf16x2.f32 %0, %1, %2") \
  PTX(f16x2, f32, "cvt." how ".f16x2.f32 %0, %1, %2")
NARROW("rn") NARROW("rz") NARROW("rn.relu") NARROW("rn.satfinite") NARROW("rz.relu.satfinite")
PTX(f16, f32, "cvt.rn.satfinite.f16.f32 %0, %1")
#define BYTES(type) \
  PTX(i16, f32, "cvt.rn.satfinite." type ".f32 %0, %1, %2") PTX(i16, f16x2, "cvt.rn.satfinite." type ".f16x2 %0, %1") \
  PTX(f16x2, i16, "cvt.rn.f16x2." type " %0, %1")
BYTES("e4m3x2") BYTES("e5m2x2")
// PTX does not say what the last 13 bits of a tf32 are, nor which NaN it is.
#define TF32(how) \
  PTX(f32, f32, "cvt." how ".tf32.f32 t, %1; and.b32 t, t, 0xFFFFE000; testp.number.f32 p, %1; selp.b32 %0, t, 0, p")
TF32("rna") TF32("rna.satfinite") TF32("rn") TF32("rz")
PTX_WITHIN(any_nan, f32, bf16, "cvt.f32.bf16 %0, %1") PTX(i32, bf16, "cvt.rzi.s32.bf16 %0, %1")
PTX(bf16, i32, "cvt.rn.bf16.s32 %0, %1")

BINARY(i32, "add.s16x2") BINARY(i32, "min.s16x2") BINARY(i32, "max.u16x2") BINARY(i32, "min.relu.s32")
BINARY(i32, "max.relu.s16x2")

#define REDUX(name) \
  PTX(i32, i32, "redux.sync." name " %0, %1, -1") \
  PTX(i32, i32, "and.b32 t, %2, 3; match.any.sync.b32 u, t, -1; redux.sync." name " %0, %3, u")
REDUX("add.s32") REDUX("min.s32") REDUX("min.u32") REDUX("max.s32") REDUX("max.u32")
REDUX("and.b32") REDUX("or.b32") REDUX("xor.b32")
PTX(i32, i32, "elect.sync %0|p, -1; @p add.u32 %0, %0, 100")

PTX(i64, i32, "mov.u64 %0, %%current_graph_exec")

// The thread's 16 bytes start as a, b, c, a, each cut to 32 bits. The text has their address in %4
// and b, c, a, b in %0 to %3, and all eight words go into the result.
__device__ uint4 wide_cells[4096];
#define ON_16_BYTES(from, text) \
  OPERATION(text, i64, from, exact, \
            uint4& cell = wide_cells[n]; cell = make_uint4(a, b, c, a); uint4 v = make_uint4(b, c, a, b); \
            asm volatile("{ .reg .b64 l, h; .reg .b128 x, y; .reg .b16 s<4>; " text "; }" \
                         : "+r"(v.x), "+r"(v.y), "+r"(v.z), "+r"(v.w) : "l"(__cvta_generic_to_global(&cell)) : "memory"); \
            result = 0; \
            for (const unsigned word : {cell.x, cell.y, cell.z, cell.w, v.x, v.y, v.z, v.w}) result = result * 1000003 + word)
#define FOUR "{%0, %1, %2, %3}"
ON_16_BYTES(f32, "atom.global.add.v2.f32 {%0, %1}, [%4], {%2, %3}")
ON_16_BYTES(f32, "atom.global.add.v4.f32 " FOUR ", [%4], " FOUR)
ON_16_BYTES(f32, "red.global.add.v4.f32 [%4], " FOUR)
#define PAIRS(format) \
  ON_16_BYTES(format, "atom.global.add.noftz.v4." #format " " FOUR ", [%4], " FOUR) \
  ON_16_BYTES(format, "atom.global.min.noftz.v2." #format " {%0, %1}, [%4], {%2, %3}") \
  ON_16_BYTES(format, "red.global.max.noftz.v4." #format " [%4], " FOUR)
PAIRS(f16x2) PAIRS(bf16x2)
ON_16_BYTES(f16x2, "mov.b32 {s0, s1}, %0; mov.b32 {s2, s3}, %1; red.global.add.noftz.v4.f16 [%4], {s0, s1, s2, s3}")

#define JOIN(to, w0, w1, w2, w3) "mov.b64 l, {" w0 ", " w1 "}; mov.b64 h, {" w2 ", " w3 "}; mov.b128 " to ", {l, h}; "
#define AS_ONE(text) \
  ON_16_BYTES(i32, JOIN("x", "%0", "%1", "%2", "%3") JOIN("y", "%2", "%0", "%1", "%1") text \
              "; mov.b128 {l, h}, x; mov.b64 {%0, %1}, l; mov.b64 {%2, %3}, h")
AS_ONE("atom.global.exch.b128 x, [%4], x") AS_ONE("atom.global.cas.b128 x, [%4], y, x")
AS_ONE("ld.relaxed.gpu.global.b128 x, [%4]") AS_ONE("st.release.gpu.global.b128 [%4], x")

// A copy of which only some bytes are read, and the rest are zeros.
OPERATION("cp.async with a size to read", i64, i64, exact,
          __shared__ Word own[operation_threads]; own[threadIdx.x] = c;
          asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2; cp.async.wait_all;"
                       :: "r"(unsigned(__cvta_generic_to_shared(own + threadIdx.x))), "l"(__cvta_generic_to_global(&in[n].a)),
                          "r"(unsigned(b % 9)) : "memory");
          result = own[threadIdx.x])

// The thread's own barrier expects 3 to 6 arrivals, and gets 1 and then 1 or 2 and then 1.
#define ON_BARRIER(text) \
  OPERATION(text, i32, i32, exact, __shared__ Word own[operation_threads]; \
            asm volatile("{ .reg .pred p; .reg .b64 s; mbarrier.init.shared.b64 [%1], %2; " \
                         "mbarrier.arrive.noComplete.shared.b64 s, [%1], 1; mbarrier.arrive.shared.b64 _, [%1], %3; " \
                         "mbarrier.arrive.shared.b64 _, [%1]; " text "; mbarrier.inval.shared.b64 [%1]; }" \
                         : "=r"(result) : "r"(unsigned(__cvta_generic_to_shared(own + threadIdx.x))), \
                           "r"(3 + a % 3 + b % 2), "r"(1 + b % 2) : "memory"))
ON_BARRIER("mbarrier.pending_count.b64 %0, s")
ON_BARRIER("mbarrier.test_wait.shared.b64 p, [%1], s; selp.u32 %0, 1, 0, p")
ON_BARRIER("mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p")
// clang-format on

}  // namespace atomlab::test
