// Atomics, warp collectives and barrier reductions. Left out, because PTX does not define it:
// a shuffle from a lane that takes no part. contended_operations.cu has atomics that meet.

#include "define_operation.cuh"

namespace atomlab::test {

// clang-format off
#define WIDTH(bits) \
  ATOM_AND_RED(i##bits, "add.u" #bits) \
  ATOM_AND_RED(i##bits, "min.u" #bits) ATOM_AND_RED(i##bits, "min.s" #bits) \
  ATOM_AND_RED(i##bits, "max.u" #bits) ATOM_AND_RED(i##bits, "max.s" #bits) \
  ATOM_AND_RED(i##bits, "and.b" #bits) ATOM_AND_RED(i##bits, "or.b" #bits) ATOM_AND_RED(i##bits, "xor.b" #bits) \
  ATOM(i##bits, "exch.b" #bits, "%2") ATOM(i##bits, "cas.b" #bits, "%2, %3")
WIDTH(32) WIDTH(64) ATOM(i16, "cas.b16", "%2, %3")
ATOM_AND_RED(i32, "add.s32") ATOM_AND_RED(i32, "inc.u32") ATOM_AND_RED(i32, "dec.u32")
ATOM_AND_RED(f32, "add.f32") ATOM_AND_RED(f64, "add.f64")
ATOM_AND_RED(f16, "add.noftz.f16") ATOM_AND_RED(f16x2, "add.noftz.f16x2")

#define SHUFFLE(mode) \
  PTX(i32, i32, "xor.b32 t, %2, %3; shfl.sync." mode ".b32 %0|p, t, %2, %3, -1; @!p not.b32 %0, %0")
SHUFFLE("up") SHUFFLE("down") SHUFFLE("bfly") SHUFFLE("idx")
#define VOTE(mode) \
  PTX(i32, i32, "setp.lt.u32 p, %1, 300; vote.sync." mode ".pred q, !p, -1; selp.u32 %0, 1, 0, q")
VOTE("all") VOTE("any") VOTE("uni")
PTX(i32, i32, "setp.lt.u32 p, %1, %2; vote.sync.ballot.b32 %0, p, -1")
#define MATCH(format, type) \
  PTX(i32, format, "match.any.sync." type " %0, %1, -1") \
  PTX(i32, format, "match.all.sync." type " %0|p, %1, -1; @!p add.u32 %0, %0, 5")
MATCH(i32, "b32") MATCH(i64, "b64")
#define REDUCE(barrier) \
  PTX(i32, i32, "setp.lt.u32 p, %1, %2; " barrier ".red.popc.u32 %0, 0, p") \
  PTX(i32, i32, "setp.lt.u32 p, %1, 300; " barrier ".red.and.pred q, 1, p; selp.u32 %0, 1, 0, q") \
  PTX(i32, i32, "setp.lt.u32 p, %1, 300; " barrier ".red.or.pred q, 2, 128, !p; selp.u32 %0, 1, 0, q")
REDUCE("bar") REDUCE("barrier")

// Each warp splits into up to four groups, which run the same collective side by side.
#define IN_GROUPS(expression) \
  OPERATION(#expression, i64, i64, exact, const unsigned group = __match_any_sync(~0U, b & 3); result = (expression))
IN_GROUPS(__ballot_sync(group, c & 1) & group) IN_GROUPS(__all_sync(group, c > 2)) IN_GROUPS(__any_sync(group, c < 3))
IN_GROUPS(__uni_sync(group, c > 2)) IN_GROUPS(__match_any_sync(group, c & 1))
IN_GROUPS(__shfl_sync(group, c, __ffs(group) - 1))
#define IN_SEGMENTS(shuffle) OPERATION(#shuffle, i64, i64, exact, result = shuffle(~0U, c, b & 7, 8))
IN_SEGMENTS(__shfl_sync) IN_SEGMENTS(__shfl_up_sync) IN_SEGMENTS(__shfl_down_sync) IN_SEGMENTS(__shfl_xor_sync)
#define LANES(name) PTX(i32, i32, "mov.u32 %0, %%" name)
LANES("laneid") LANES("lanemask_eq") LANES("lanemask_lt") LANES("lanemask_le") LANES("lanemask_gt") LANES("lanemask_ge")
// clang-format on

}  // namespace atomlab::test
