// Damaged PTX and fat binaries may be refused, fault, or run. They may not crash the simulator, and
// the sanitize preset makes that strict. --gtest_random_seed=N tries other mutants.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>

#include "cudart/fatbin.hpp"
#include "runs/simulator.hpp"
#include "support/files.hpp"

namespace atomlab::test {
namespace {

std::string ptx_in(const std::string& image) {
  const std::vector<char> exact(image.begin(), image.end());  // so that ASan sees any overrun
  return std::string(sim::find_ptx(std::as_bytes(std::span(exact)), sim::default_device));
}

struct Tally {
  int malformed = 0;
  int refused = 0;
  int faulted = 0;
  int finished = 0;
};

void run_kernel(sim::Simulator& simulator, sim::Launch launch, Tally& tally) {
  if (launch.shared_bytes > launch.device.shared_per_block) return;  // as the runtime does
  const sim::Region& data = *simulator.memory().allocate("data", 1024, false);
  std::fill_n(data.data, data.size, std::byte{0});
  if (launch.parameters.size() >= sizeof data.base) {
    std::memcpy(launch.parameters.data(), &data.base, sizeof data.base);
  }
  try {
    ++(simulator.run(launch) >= sim::KernelEnd::stuck ? tally.faulted : tally.finished);
  } catch (const sim::CannotSimulate&) {
    ++tally.refused;
  }
}

void parse_and_run(const std::string& ptx, unsigned seed, Tally& tally) {
  sim::Program program = sim::load_ptx(ptx);
  sim::Simulator simulator;
  simulator.begin({.schedule = {sim::Schedule::Kind(seed % 3), seed},
                   .trace = true,
                   .explore = seed % 4 == 0,
                   .launch = 1 + seed / 4 % 4,
                   .max_steps = 5000,
                   .max_states = 30});
  sim::load_variables(program, simulator.memory(), 1 << 20);
  for (const sim::Function& function : program.functions) {
    if (!function.is_kernel) continue;
    run_kernel(simulator, {program, function, {{2, 1, 1}}, {{4, 1, 1}}, 16}, tally);
  }
}

class Mutator {
 public:
  explicit Mutator(unsigned seed) : random_(seed) {}

  void damage_text(std::string& text) {
    static constexpr std::array numbers{"0",
                                        "1",
                                        "-1",
                                        "3",
                                        "31",
                                        "64",
                                        "65536",
                                        "2147483648",
                                        "4294967295",
                                        "0x8000000000000000",
                                        "0xFFFFFFFFFFFFFFFF"};
    static constexpr std::array modifiers{".pred",  ".b8",    ".s8",    ".u16", ".s32", ".s64",
                                          ".f16",   ".f16x2", ".bf16",  ".f32", ".f64", ".v2",
                                          ".v4",    ".wide",  ".hi",    ".sat", ".cc",  ".shared",
                                          ".local", ".param", ".const", ""};
    switch (below(12)) {
      case 0: text[below(text.size())] = static_cast<char>(random_()); break;
      case 1: text.erase(below(text.size()), below(4) == 0 ? text.size() : below(20)); break;
      case 2: replace(text, line(text), ""); break;
      case 3: replace(text, line(text), copy(text, line(text))); break;
      case 4: text.insert(line(text).at, copy(text, line(text))); break;
      case 5: replace(text, word(text, "%"), copy(text, word(text, "%"))); break;
      case 6: replace(text, word(text, "$"), copy(text, word(text, "$"))); break;
      case 7: replace(text, word(text, "%"), numbers[below(numbers.size())]); break;
      case 8: replace(text, word(text, "0123456789"), numbers[below(numbers.size())]); break;
      case 9: replace(text, word(text, "\n"), copy(text, word(text, "\n"))); break;
      default: replace(text, word(text, "."), modifiers[below(modifiers.size())]);
    }
    text += '\n';
  }

  // Mostly in the headers, which come first.
  void damage_image(std::string& image) {
    const std::size_t at = below(below(4) == 0 ? image.size() : std::min(image.size(), 96UL));
    switch (below(4)) {
      case 0: image.resize(at + 1); break;
      case 1: image.replace(at, 8, 8, below(2) == 0 ? '\0' : '\xFF'); break;
      default: image[at] = static_cast<char>(image[at] ^ (1 << below(8)));
    }
  }

 private:
  struct Piece {
    std::size_t at;
    std::size_t size;
  };
  std::size_t below(std::size_t limit) { return random_() % limit; }

  Piece piece(const std::string& text, const char* starts, const char* ends) {
    const std::size_t at = text.find_first_of(starts, below(text.size()));
    if (at == std::string::npos) return {0, 0};
    return {at, text.find_first_of(ends, at + 1) - at};
  }
  Piece line(const std::string& text) { return piece(text, "\n", "\n"); }
  Piece word(const std::string& text, const char* starts) {
    return piece(text, starts, " \t\n.,;:[]{}()<>+");
  }
  static std::string copy(const std::string& text, Piece from) {
    return text.substr(from.at, from.size);
  }
  static void replace(std::string& text, Piece old, const std::string& with) {
    text.replace(old.at, old.size, with);
  }

  std::mt19937 random_;
};

template <class MakePtx>
Tally try_mutants(unsigned count, MakePtx make_ptx) {
  Tally tally;
  const unsigned first = count * GTEST_FLAG_GET(random_seed);
  for (unsigned seed = first; seed < first + count; ++seed) {
    Mutator mutator(seed);
    try {
      parse_and_run(make_ptx(mutator, 1 + seed % 5), seed, tally);
    } catch (const sim::PtxError&) {
      ++tally.malformed;
    } catch (const std::exception& error) {
      ADD_FAILURE() << "mutant " << seed << ": " << error.what();
    }
  }
  return tally;
}

TEST(Mutation, TheUndamagedKernelsRunToTheirEnd) {
  Tally tally;
  parse_and_run(ptx_in(support::read_file(ATOMLAB_CORPUS)), 0, tally);
  EXPECT_EQ(tally.finished, 4);
}

TEST(Mutation, DamagedPtxNeverCrashes) {
  const std::string original = ptx_in(support::read_file(ATOMLAB_CORPUS));
  const Tally tally = try_mutants(1500, [&](Mutator& mutator, unsigned changes) {
    std::string ptx = original;
    for (unsigned n = 0; n < changes; ++n) mutator.damage_text(ptx);
    return ptx;
  });
  // The mutants must get past the parser often enough to test the machine too.
  EXPECT_GT(tally.malformed, 20);
  EXPECT_GT(tally.refused, 20);
  EXPECT_GT(tally.faulted, 20);
  EXPECT_GT(tally.finished, 20);
}

TEST(Mutation, ADamagedFatbinNeverCrashes) {
  const std::string original = support::read_file(ATOMLAB_CORPUS);
  const Tally tally = try_mutants(1000, [&](Mutator& mutator, unsigned changes) {
    std::string image = original;
    for (unsigned n = 0; n < changes; ++n) mutator.damage_image(image);
    return ptx_in(image);
  });
  EXPECT_GT(tally.malformed, 20);
  EXPECT_GT(tally.finished, 20);
}

}  // namespace
}  // namespace atomlab::test
