// Holds weak memory against the axioms, on seeded random programs of 2 to 4 threads.

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "simulator/checks/weak/axioms.hpp"
#include "simulator/support.hpp"
#include "support/workload.hpp"

namespace atomlab::axioms {
namespace {

// Wholly random programs seldom hand anything over, so these are cycles, as litmus tests are: each
// thread touches one cell and then the next. Any part may be left out, doubled or weakened.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  Program program() {
    program_.threads = std::array{2U, 2U, 2U, 3U, 3U, 4U}[below(6)];
    program_.cells = program_.threads == 2 || below(3) != 0 ? 2 : 3;
    program_.threads_in_block = below(4) == 0           ? program_.threads
                                : program_.threads == 4 ? 1 + below(2)
                                                        : 1;
    program_.has_barrier = program_.threads_in_block > 1 && below(2) == 0;
    narrow_in_ = below(2) == 0 ? 4 : 100;
    for (unsigned thread = 0; thread < program_.threads; ++thread) {
      const std::size_t first = program_.events.size();
      const bool is_small = program_.threads == 4;
      const unsigned from = below(4) == 0 ? below(program_.cells) : thread % program_.cells;
      if (!is_small || below(3) != 0) access(thread, from, thread == 0 ? 7 : 2);
      if (!is_small && below(4) == 0) access(thread, from, 2);
      if (below(2) == 0)
        add({.kind = below(2) == 0 ? Kind::fence : Kind::sc_fence, .thread = thread});
      const unsigned to = (from + 1) % program_.cells;
      access(thread, to, thread + 1 == program_.threads ? 1 : 6);
      if (program_.threads == 2 && below(3) == 0) access(thread, to, 6);
      const std::size_t barrier = first + below(program_.events.size() - first + 1);
      for (std::size_t n = barrier; n < program_.events.size(); ++n)
        program_.events[n].after_barrier = program_.has_barrier;
    }
    return program_;
  }

 private:
  // The standard distributions differ between libraries, and a seed must mean one program.
  unsigned below(std::size_t bound) { return random_() % bound; }

  void add(Event event) {
    event.is_wide = below(narrow_in_) != 0;
    program_.events.push_back(event);
  }

  void access(unsigned thread, unsigned cell, unsigned stores_in_eight) {
    Event event{below(8) < stores_in_eight ? Kind::store : Kind::load, thread, cell};
    if (below(4) == 0)
      event.kind =
          std::array{Kind::add, Kind::exchange, Kind::cas, Kind::cas, Kind::reduce}[below(5)];
    event.is_strong = (event.kind != Kind::load && event.kind != Kind::store) || below(6) != 0;
    event.acquires = event.is_strong && event.returns_value() && below(2) == 0;
    event.releases = event.is_strong && event.kind != Kind::load && below(2) == 0;
    event.operand = program_.events.size() + 1;
    event.expected = below(2) == 0 ? 0 : below(event.operand + 2);
    add(event);
  }

  std::mt19937 random_;
  Program program_;
  unsigned narrow_in_ = 0;
};

std::string ptx_of(const Event& e) {
  const std::string scope = e.is_wide ? ".gpu" : ".cta";
  if (e.is_fence()) return (e.kind == Kind::sc_fence ? "fence.sc" : "fence.acq_rel") + scope + ";";
  const std::array orders{".relaxed", ".acquire", ".release", ".acq_rel"};
  const std::string how =
      e.is_strong ? orders[int{e.acquires} + 2 * int{e.releases}] + scope + ".global" : ".global";
  const std::string cell = " [%cells+" + std::to_string(4 * e.cell) + "]";
  const std::string operand = ", " + std::to_string(e.operand);
  const std::string keep = "; mad.lo.u32 %r1, %r1, 256, %r0;";
  switch (e.kind) {
    case Kind::load: return "ld" + how + ".u32 %r0," + cell + keep;
    case Kind::store: return "st" + how + ".u32" + cell + operand + ";";
    case Kind::reduce: return "red" + how + ".add.u32" + cell + operand + ";";
    case Kind::add: return "atom" + how + ".add.u32 %r0," + cell + operand + keep;
    case Kind::exchange: return "atom" + how + ".exch.b32 %r0," + cell + operand + keep;
    default:
      return "atom" + how + ".cas.b32 %r0," + cell + ", " + std::to_string(e.expected) + operand +
             keep;
  }
}

test::Job job_of(const Program& program) {
  std::string body = "mov.u32 %r1, 0;\n";
  for (unsigned thread = 0; thread < program.threads; ++thread) {
    const std::string next = "T" + std::to_string(thread + 1);
    body += "setp.ne.u32 %p0, %t, " + std::to_string(thread) + "; @%p0 bra " + next + ";\n";
    for (const bool after_barrier : {false, true}) {
      if (after_barrier && program.has_barrier) body += "barrier.sync 0;\n";
      for (const Event& event : program.events) {
        if (event.thread == thread && event.after_barrier == after_barrier)
          body += ptx_of(event) + "\n";
      }
    }
    body += next + ":\n";
  }
  body += "st.global.u32 [%mine+" + std::to_string(4 * program.cells) + "], %r1; ret;";
  return {body, program.threads / program.threads_in_block, program.threads_in_block,
          test::Cells(program.cells + program.threads)};
}

std::vector<sim::ExploredOutcome> explore(const test::Job& job, bool weak) {
  sim::Settings settings = test::under("lockstep");
  settings.explore = true;
  settings.schedule.weak = weak;
  const sim::Exploration exploration = test::run(job, settings).record.exploration;
  EXPECT_TRUE(exploration.complete);
  return exploration.outcomes;
}

Outcome cells_of(const sim::ExploredOutcome& explored, const test::Job& job) {
  Outcome cells = job.cells;
  for (const sim::Touch& change : explored.changes)
    cells.at(change.cell.offset / 4) = change.after.bits;
  return cells;
}

unsigned programs_to_try() {
  const char* more = std::getenv("ATOMLAB_ORACLE_PROGRAMS");
  return more != nullptr ? std::stoul(more) : test::workload(600);
}

TEST(Oracle, ExploringFindsJustWhatTheAxiomsAllowInOrder) {
  const unsigned programs = programs_to_try();
  unsigned with_weak_outcomes = 0;
  for (unsigned seed = 1; seed <= programs; ++seed) {
    const Program program = Generator(seed).program();
    const test::Job job = job_of(program);
    std::set<Outcome> found;
    for (const sim::ExploredOutcome& outcome : explore(job, true))
      found.insert(cells_of(outcome, job));
    ASSERT_EQ(found, outcomes_of(program).in_order)
        << "seed " << seed << ", " << job.blocks << " blocks:\n"
        << job.body;
    with_weak_outcomes += found.size() > explore(job, false).size() ? 1 : 0;
  }
  // Agreement means little unless the programs fall on both sides.
  EXPECT_GT(with_weak_outcomes, programs / 5);
  EXPECT_LT(with_weak_outcomes, programs * 4 / 5);
}

// The same program, with some of its loads made by adding 0.
Program with_idle_atomics(Program program, unsigned seed) {
  std::mt19937 random(seed);
  for (Event& event : program.events) {
    if (event.kind != Kind::load || !event.is_strong || random() % 3 == 0) continue;
    event.kind = Kind::add;
    event.operand = 0;
  }
  return program;
}

// After a fence or a release, such an atomic may itself release, and is then not always stale.
bool has_idle_atomic_after_release(const Program& program) {
  std::set<unsigned> have_released;
  return std::ranges::any_of(program.events, [&](const Event& event) {
    if (event.is_fence() || event.releases) have_released.insert(event.thread);
    return event.kind == Kind::add && event.operand == 0 && have_released.contains(event.thread);
  });
}

TEST(Oracle, AnAtomicThatChangesNothingIsAsStaleAsALoadWhereTheAxiomsAllowIt) {
  const unsigned programs = programs_to_try() / 3;
  unsigned with_stale_atomics = 0;
  for (unsigned seed = 1; seed <= programs; ++seed) {
    const Program with_loads = Generator(seed).program();
    const Program program = with_idle_atomics(with_loads, seed);
    const test::Job job = job_of(program);
    SCOPED_TRACE("seed " + std::to_string(seed) + ":\n" + job.body);
    std::set<Outcome> found;
    for (const sim::ExploredOutcome& outcome : explore(job, true))
      found.insert(cells_of(outcome, job));
    const Outcomes outcomes = outcomes_of(program);
    ASSERT_TRUE(std::ranges::includes(outcomes.allowed, found));
    ASSERT_TRUE(std::ranges::includes(found, outcomes.in_order));
    with_stale_atomics += found.size() > outcomes.in_order.size() ? 1 : 0;
    if (has_idle_atomic_after_release(program)) continue;
    for (const Outcome& outcome : outcomes_of(with_loads).in_order)
      ASSERT_EQ(found.contains(outcome), outcomes.allowed.contains(outcome));
  }
  EXPECT_GT(with_stale_atomics, programs / 20);
}

TEST(Oracle, NoSeededRunDoesWhatTheAxiomsForbid) {
  for (unsigned seed = 1; seed <= test::workload(100); ++seed) {
    const Program program = with_idle_atomics(Generator(seed).program(), seed);
    const std::set<Outcome> allowed = outcomes_of(program).allowed;
    for (unsigned run = 0; run < 20; ++run) {
      sim::Settings settings = test::under(
          std::array{"lockstep", "serial", "reversed", "random", "priority"}[run % 5], run);
      settings.schedule.weak = true;
      ASSERT_TRUE(allowed.contains(test::run(job_of(program), settings).cells))
          << "seed " << seed << ", run " << run;
    }
  }
}

TEST(Oracle, EveryOutcomeReplaysFromItsName) {
  for (unsigned seed = 1; seed <= test::workload(60); ++seed) {
    const test::Job job = job_of(Generator(seed).program());
    for (const sim::ExploredOutcome& outcome : explore(job, true))
      ASSERT_EQ(test::run(job, test::under(outcome.replay.name())).cells, cells_of(outcome, job))
          << outcome.replay.name();
    for (const sim::ExploredOutcome& outcome : explore(job, false)) {
      sim::Settings weak = test::under(outcome.replay.name());
      weak.schedule.weak = true;
      ASSERT_EQ(test::run(job, weak).cells, cells_of(outcome, job)) << outcome.replay.name();
    }
  }
}

// The checker's own verdicts, on tests that the ISA settles in words.
TEST(Axioms, AgreeWithTheIsasLitmusTests) {
  const auto pair = [](std::vector<Event> events) {
    return outcomes_of({.events = std::move(events)});
  };
  const auto store = [](unsigned thread, unsigned cell) {
    return Event{.kind = Kind::store, .thread = thread, .cell = cell, .operand = 1};
  };
  const auto load = [](unsigned thread, unsigned cell) { return Event{Kind::load, thread, cell}; };
  const auto buffering = [&](Kind fence) {
    return pair({store(0, 0), {fence, 0}, load(0, 1), store(1, 1), {fence, 1}, load(1, 0)})
        .allowed.contains({1, 1, 0, 0});
  };
  EXPECT_TRUE(buffering(Kind::fence));
  EXPECT_FALSE(buffering(Kind::sc_fence));

  const auto message = [&](Kind wait, const Outcome& stale) {
    return pair({store(0, 0),
                 {Kind::fence, 0},
                 store(0, 1),
                 {.kind = wait, .thread = 1, .cell = 1, .operand = 1},
                 {Kind::fence, 1},
                 load(1, 0)})
        .allowed.contains(stale);
  };
  EXPECT_FALSE(message(Kind::add, {1, 2, 0, 256}));
  EXPECT_TRUE(message(Kind::reduce, {1, 2, 0, 0}));

  EXPECT_FALSE(pair({store(0, 0), load(1, 0), load(1, 0)}).allowed.contains({1, 0, 0, 256}));
  const Outcomes load_buffering = pair({load(0, 0), store(0, 1), load(1, 1), store(1, 0)});
  EXPECT_TRUE(load_buffering.allowed.contains({1, 1, 1, 1}));
  EXPECT_FALSE(load_buffering.in_order.contains({1, 1, 1, 1}));
}

}  // namespace
}  // namespace atomlab::axioms
