// Correct programs, which must all be clean and right. ATOMLAB_SWEEP=all runs the whole sweep.

#include <gtest/gtest.h>

#include <random>

#include "support/command.hpp"

namespace atomlab::test {
namespace {

using Arguments = std::vector<std::string>;

bool sweeps_all() {
  const char* asked = std::getenv("ATOMLAB_SWEEP");
  return asked != nullptr && std::string(asked) == "all";
}

void expect_clean_and_right(Arguments arguments) {
  const std::string folder = ATOMLAB_SOURCE_DIR "/tests/tools/atomcheck/sweep";
  const std::string atomcheck = ATOMLAB_BINARY_DIR "/bin/atomcheck";
  arguments.insert(arguments.begin(), {"-C", folder, atomcheck, "--strict", "--timeout", "600",
                                       "--rerun-steps", "2900000"});
  const Finished checked = run_command(arguments);
  EXPECT_EQ(checked.exit_code, 0) << testing::PrintToString(arguments) << checked.out
                                  << checked.err;
  EXPECT_CONTAINS(checked.err, "ran again");
}

// A tile is some items for each thread of a block, and these sizes lie at the edges of such tiles.
Arguments sizes_around_tiles(unsigned seed, unsigned count) {
  std::mt19937 random(seed);
  Arguments sizes;
  while (sizes.size() < count) {
    const unsigned threads = 128U << random() % 2, items = 7 + random() % 12,
                   tiles = 1 + random() % 3;
    sizes.push_back(std::to_string(threads * items * tiles + random() % 3 - 1));
  }
  return sizes;
}

void sweep_library(const std::string& family, const std::string& architecture,
                   const Arguments& sizes) {
  Arguments arguments{"libraries.cu", "-DFAMILY=\"" + family + ".cuh\"", "-arch=" + architecture,
                      "--"};
  arguments.insert(arguments.end(), sizes.begin(), sizes.end());
  expect_clean_and_right(arguments);
}

TEST(Sweep, IdiomsOfWaitingLockingAndHandingOver) {
  constexpr unsigned seeds_in_a_program = 15;
  for (unsigned program = 0; program < (sweeps_all() ? 40 : 1); ++program) {
    expect_clean_and_right({"idioms.cu",
                            "-DFIRST_SEED=" + std::to_string(program * seeds_in_a_program),
                            "-DSEEDS=" + std::to_string(seeds_in_a_program)});
  }
}

class LibrarySweep : public testing::TestWithParam<const char*> {};

TEST_P(LibrarySweep, IsCleanAndRight) {
  if (!sweeps_all()) return sweep_library(GetParam(), "sm_75", sizes_around_tiles(1, 2));
  unsigned seed = 0;
  for (const char* architecture : {"sm_75", "sm_80", "sm_90"}) {
    Arguments sizes = sizes_around_tiles(++seed, 12);
    sizes.insert(sizes.end(), {"1", "31", "33", "100000"});
    sweep_library(GetParam(), architecture, sizes);
  }
}

std::vector<const char*> families() {
  if (!sweeps_all()) return {"selections"};
  return {"selections", "scans", "reductions", "keyed", "sorts", "merges"};
}

INSTANTIATE_TEST_SUITE_P(Sweep, LibrarySweep, testing::ValuesIn(families()),
                         [](const auto& family) { return family.param; });

}  // namespace
}  // namespace atomlab::test
