#include "operations.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <sstream>

#include "harness/device_buffer.hpp"

namespace atomlab::test {
namespace {

std::vector<Operation>& registry() {
  static std::vector<Operation> all;
  return all;
}

Word sign_bit(Format format) {
  return Word{1} << (format == Format::f64 ? 63 : format == Format::f32 ? 31 : 15);
}

double value_of(Word bits, Format format) {
  if (format == Format::f64) return std::bit_cast<double>(bits);
  if (format == Format::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  const Word magnitude = bits & 0x7FFF;
  if (magnitude >= 0x7C00) return magnitude == 0x7C00 ? INFINITY : NAN;
  return value_of((bits & 0x8000) << 16 | magnitude << 13, Format::f32) * 0x1p112;
}

bool agree(const Operation& operation, Word a, Word b) {
  if (a == b || operation.has_digest()) return a == b;
  if (operation.result < Format::f16) return false;
  const double x = value_of(a, operation.result);
  const double y = value_of(b, operation.result);
  if (std::isnan(x) || std::isnan(y)) return false;
  const bool same_sign = ((a ^ b) & sign_bit(operation.result)) == 0;
  return (same_sign && std::max(a, b) - std::min(a, b) <= operation.tolerance.ulps) ||
         std::abs(x - y) < operation.tolerance.absolute;
}

}  // namespace

const std::vector<Operation>& operations() { return registry(); }

bool add_operation(const char* name, void (*kernel)(const Operands*, Word*), Format result,
                   Format operand, Tolerance tolerance) noexcept {
  registry().push_back({name, kernel, result, operand, tolerance});
  return true;
}

std::vector<Word> run(const Operation& operation) {
  const DeviceBuffer<Operands> operands("operands", operands_of(operation.operand));
  const DeviceBuffer<Word> results("results", operands.size());
  const Operands* in = operands.get();
  Word* out = results.get();
  std::array<void*, 2> arguments{static_cast<void*>(&in), static_cast<void*>(&out)};
  // Not <<<>>>, which would remember the back end that ran first.
  check(cudaLaunchKernel(reinterpret_cast<const void*>(operation.kernel),
                         operands.size() / operation_threads, operation_threads, arguments.data(),
                         0, nullptr),
        "launching an operation");

  std::vector<Word> words = results.to_host();
  if (!operation.tolerance.any_nan) return words;
  for (Word& word : words) {
    if (std::isnan(value_of(word, operation.result))) word = sign_bit(operation.result) - 1;
  }
  return words;
}

Word digest(const std::vector<Word>& results) {
  Word hash = 0;
  for (const Word result : results) {
    hash = (hash ^ result) * 0x9E3779B97F4A7C15 + 1;
    hash ^= hash >> 32;
  }
  return hash;
}

std::string differences(const Operation& operation, const std::vector<Word>& gpu,
                        const std::vector<Word>& simulated) {
  const std::vector<Operands> operands = operands_of(operation.operand);
  std::ostringstream cases;
  int count = 0;
  for (std::size_t n = 0; n < operands.size(); ++n) {
    if (agree(operation, gpu[n], simulated[n]) || ++count > 3) continue;
    const auto [a, b, c] = operands[n];
    cases << std::hex << "  " << a << ' ' << b << ' ' << c << ": GPU " << gpu[n] << ", simulator "
          << simulated[n] << '\n';
  }
  return count == 0 ? ""
                    : operation.name + ": " + std::to_string(count) + " differ\n" + cases.str();
}

}  // namespace atomlab::test
