// Single operations, each a kernel of its own, and the means to run them on either back end.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace atomlab::test {

using Word = std::uint64_t;

enum class Format { i16, i32, i64, f16, f16x2, bf16, bf16x2, f32, f64 };

struct Operands {
  Word a, b, c;
};

// How far two results may lie apart. Meeting either bound is enough.
struct Tolerance {
  Word ulps = 0;
  double absolute = 0;
  bool any_nan = false;     // the sign and payload of a NaN are not compared
  bool by_toolkit = false;  // the code comes from the toolkit's headers, so it has no digest
};

struct Operation {
  std::string name;
  void (*kernel)(const Operands*, Word*);
  Format result;
  Format operand;
  Tolerance tolerance;

  bool has_digest() const {
    return tolerance.ulps == 0 && tolerance.absolute == 0 && !tolerance.by_toolkit;
  }
};

inline constexpr unsigned operation_threads = 128;

const std::vector<Operation>& operations();
bool add_operation(const char* name, void (*kernel)(const Operands*, Word*), Format result,
                   Format operand, Tolerance tolerance) noexcept;

// Every pair of edge values, then seeded random ones.
std::vector<Operands> operands_of(Format format);

std::vector<Word> run(const Operation& operation);
Word digest(const std::vector<Word>& results);

// How many results differ, with the first three. Empty if they all agree.
std::string differences(const Operation& operation, const std::vector<Word>& gpu,
                        const std::vector<Word>& simulated);

}  // namespace atomlab::test
