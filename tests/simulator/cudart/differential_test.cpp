// Holds the simulator's instructions to a GPU's: directly where there is one, and otherwise through
// the digests of an H100's results.

#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>

#include "operations.hpp"
#include "sim/simulator.hpp"
#include "simulated.hpp"

namespace atomlab::test {
namespace {

bool can_run(const Operation& operation) {
  cudaFuncAttributes ignored{};
  return cudaFuncGetAttributes(&ignored, reinterpret_cast<const void*>(operation.kernel)) !=
         cudaErrorNoKernelImageForDevice;
}

TEST(Differential, TheSimulatorComputesWhatTheGpuDoes) {
  ASSERT_FALSE(sim::uses_simulator());
  std::string report;
  std::ptrdiff_t too_new = 0;
  for (const Operation& operation : operations()) {
    if (!can_run(operation)) {
      ++too_new;
      continue;
    }
    const std::vector<Word> on_gpu = run(operation);
    sim::use_simulator(true);
    const std::vector<Word> simulated = run(operation);
    sim::use_simulator(false);
    report += differences(operation, on_gpu, simulated);
  }
  EXPECT_EQ(sim::current_record().counts.launches, std::ssize(operations()) - too_new);
  EXPECT_TRUE(report.empty()) << report;
  if (too_new > 0) GTEST_SKIP() << too_new << " operations need a newer GPU";
}

std::map<std::string, Word> read_digests() {
  std::map<std::string, Word> digests;
  std::ifstream file(ATOMLAB_SOURCE_DIR "/tests/simulator/cudart/h100_digests.txt");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    digests[line.substr(line.find(' ') + 1)] = std::stoull(line, nullptr, 16);
  }
  return digests;
}

void write_digests(const char* path) {
  ASSERT_FALSE(sim::uses_simulator()) << "digests must come from a GPU";
  std::ofstream file(path);
  file << "# A digest of each exact operation's results on an H100. To make them again, on one:\n"
          "# ATOMLAB_WRITE_DIGESTS=tests/simulator/cudart/h100_digests.txt "
          "build/tests/differential_test gpu\n";
  for (const Operation& operation : operations()) {
    if (!operation.has_digest()) continue;
    file << std::hex << digest(run(operation)) << ' ' << operation.name << '\n';
  }
  ASSERT_TRUE(file.flush());
}

TEST(Digests, TheResultsAreThoseOfAnH100) {
  if (const char* path = std::getenv("ATOMLAB_WRITE_DIGESTS")) return write_digests(path);
  std::map<std::string, Word> expected = read_digests();
  for (const Operation& operation : operations()) {
    const Word found = digest(run(operation));  // those with no digest must still be supported
    if (!operation.has_digest()) continue;
    const auto entry = expected.extract(operation.name);
    EXPECT_TRUE(entry && entry.mapped() == found) << operation.name << " differs, or has no digest";
  }
  EXPECT_TRUE(expected.empty()) << "no operation is called " << expected.begin()->first;
}

// One thread at a time can tear nothing, so this holds each atomic to being one step for a lane.
TEST_F(Simulated, AContendedAtomicGivesWhatOneThreadAtATimeDoes) {
  const auto run_under = [](const char* schedule, const Operation& operation) {
    sim::begin_record({.schedule = sim::Schedule::parse(schedule).value(), .check = false});
    return run(operation);
  };
  std::string report;
  int compared = 0;
  for (const Operation& operation : operations()) {
    if (!operation.name.starts_with("contended")) continue;
    report +=
        differences(operation, run_under("serial", operation), run_under("lockstep", operation));
    ++compared;
  }
  EXPECT_GT(compared, 0);
  EXPECT_TRUE(report.empty()) << report;
}

TEST(Comparison, OneWrongBitIsReported) {
  const Operation& operation = *std::ranges::find_if(operations(), &Operation::has_digest);
  const std::vector<Word> right = run(operation);
  std::vector<Word> wrong = right;
  wrong.back() ^= 1;
  EXPECT_NE(digest(wrong), digest(right));
  EXPECT_TRUE(differences(operation, right, wrong).starts_with(operation.name + ": 1 differ"));
}

}  // namespace
}  // namespace atomlab::test
