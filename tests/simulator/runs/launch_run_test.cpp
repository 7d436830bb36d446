#include "runs/launch_run.hpp"

#include <gtest/gtest.h>

#include <cstring>

#include "checks/counter.hpp"
#include "runs/checks.hpp"
#include "simulator/support.hpp"

namespace atomlab::sim {
namespace {

// Each thread makes five racy updates of cell 0, and then takes a ticket from cell 1.
const std::string body = R"(mov.u32 %r1, 0;
  L: ld.global.u32 %r0, [%cells]; mad.lo.u32 %r0, %r0, 3, %t; st.global.u32 [%cells], %r0;
  add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 5; @%p0 bra L;
  membar.gl; atom.global.add.u32 %r0, [%cells+4], 1; st.global.u32 [%mine+8], %r0;)";

// All that a run leaves behind.
struct Result {
  test::Cells cells;
  std::uint64_t accesses;
  std::vector<std::uint64_t> finding_counts;
  bool operator==(const Result&) const = default;
};

class Bench {
 public:
  explicit Bench(const Schedule& schedule) {
    std::fill_n(cells_.data, cells_.size, std::byte{0});
    std::memcpy(launch_.parameters.data(), &cells_.base, sizeof cells_.base);
    std::vector<Listener*> listeners = checks_.listeners();
    listeners.push_back(&counter_);
    run.emplace(launch_, memory_, schedule, listeners);
  }

  Result finish(Word steps_at_a_time = ~Word{0}) {
    while (!run->advance(steps_at_a_time)) ++pauses;
    Result result{test::Cells(cells_.size / 4), counter_.counts.accesses};
    std::memcpy(result.cells.data(), cells_.data, cells_.size);
    for (const Finding& finding : findings_.list()) result.finding_counts.push_back(finding.count);
    findings_ = Findings{};
    return result;
  }

 private:
  Program program_ = load_ptx(test::module_with(body));
  Memory memory_;
  const Region& cells_ = *memory_.allocate("cells", 4 * (2 + 6 * 40), false);
  Launch launch_{program_, program_.functions[0], {{6, 1, 1}}, {{40, 1, 1}}, 0};
  Findings findings_;
  Settings settings_;
  WrittenMemory written_;
  Counter counter_;
  Checks checks_{findings_, written_, settings_};

 public:
  std::optional<LaunchRun> run;
  int pauses = 0;
};

const std::vector<Schedule> schedules{{Schedule::lockstep},
                                      {Schedule::serial},
                                      {Schedule::random, 1},
                                      {Schedule::random, 2, true},
                                      {Schedule::reversed, 1, true}};

TEST(LaunchRun, PausingChangesNothing) {
  for (const Schedule& schedule : schedules) {
    Bench paused(schedule);
    EXPECT_EQ(paused.finish(1), Bench(schedule).finish()) << sim::flags_of(schedule);
    EXPECT_GE(paused.pauses, 5);
  }
}

}  // namespace
}  // namespace atomlab::sim
