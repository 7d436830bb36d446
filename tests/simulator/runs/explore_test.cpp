#include <gtest/gtest.h>

#include <random>
#include <set>
#include <utility>

#include "simulator/support.hpp"
#include "support/command.hpp"
#include "support/workload.hpp"

namespace atomlab::test {
namespace {

sim::Exploration explore(const Job& job) {
  sim::Settings settings = under("lockstep");
  settings.explore = true;
  return run(job, settings).record.exploration;
}

sim::Exploration explore_for_page(const Job& job, bool weak = false) {
  sim::Settings settings = under("lockstep");
  settings.explore = settings.for_page = true;
  settings.schedule.weak = weak;
  return run(job, settings).record.exploration;
}

std::multiset<Cells> replayed_outcomes(const Job& job) {
  const sim::Exploration exploration = explore(job);
  EXPECT_TRUE(exploration.complete) << sim::why_incomplete(exploration);
  std::multiset<Cells> outcomes;
  for (const auto& outcome : exploration.outcomes) {
    outcomes.insert(run(job, under(outcome.replay.name())).cells);
  }
  return outcomes;
}

// A tiny language: each thread has one register, and all share two cells. A thread's register ends
// up in a cell of its own after those.
constexpr unsigned shared_cells = 2;
struct Statement {
  enum Kind { load, store, add, exchange, cas, store_if_zero, kinds } kind;
  unsigned cell;
  std::uint32_t number;
};
using Threads = std::vector<std::vector<Statement>>;

void execute(const Statement& s, std::uint32_t& cell, std::uint32_t& reg) {
  switch (s.kind) {
    case Statement::load: reg = cell; break;
    case Statement::store: cell = reg + s.number; break;
    case Statement::add: reg = std::exchange(cell, cell + s.number); break;
    case Statement::exchange: reg = std::exchange(cell, s.number); break;
    case Statement::cas: reg = std::exchange(cell, cell == reg ? s.number : cell); break;
    default: cell = reg == 0 ? s.number : cell;
  }
}

std::string ptx_of(const Statement& s) {
  const std::string cell = "[%cells+" + std::to_string(4 * s.cell) + "]";
  const std::string number = ", " + std::to_string(s.number) + ";";
  switch (s.kind) {
    case Statement::load: return "ld.global.u32 %r0, " + cell + ";";
    case Statement::store: return "add.u32 %r1, %r0" + number + "st.global.u32 " + cell + ", %r1;";
    case Statement::add: return "atom.global.add.u32 %r0, " + cell + number;
    case Statement::exchange: return "atom.global.exch.b32 %r0, " + cell + number;
    case Statement::cas: return "atom.global.cas.b32 %r0, " + cell + ", %r0" + number;
    default: return "setp.eq.u32 %p1, %r0, 0; @%p1 st.global.u32 " + cell + number;
  }
}

std::string ptx_of(const Threads& threads) {
  std::string body = "mov.u32 %r0, 0;\n";
  for (std::size_t t = 0; t < threads.size(); ++t) {
    body += "{ setp.ne.u32 %p0, %t, " + std::to_string(t) + "; @%p0 bra NEXT;\n";
    for (const Statement& statement : threads[t]) body += ptx_of(statement) + "\n";
    body += "NEXT: }\n";
  }
  return body + "st.global.u32 [%mine+8], %r0;";
}

// Every interleaving, one by one, with no hashing and nothing of the simulator's.
void enumerate(const Threads& threads, std::vector<std::size_t>& done, const Cells& cells,
               std::set<Cells>& finals) {
  bool finished = true;
  for (std::size_t t = 0; t < threads.size(); ++t) {
    if (done[t] == threads[t].size()) continue;
    finished = false;
    Cells next = cells;
    const Statement& statement = threads[t][done[t]++];
    execute(statement, next[statement.cell], next[shared_cells + t]);
    enumerate(threads, done, next, finals);
    --done[t];
  }
  if (finished) finals.insert(cells);
}

Threads random_threads(std::mt19937& random) {
  Threads threads(2 + random() % 2);
  for (auto& statements : threads) {
    statements.resize(1 + random() % 3);
    for (Statement& s : statements) {
      s = {Statement::Kind(random() % Statement::kinds), unsigned(random() % shared_cells),
           std::uint32_t(random() % 3)};
    }
  }
  return threads;
}

Job job_of(const Threads& threads, bool as_blocks) {
  Job job{ptx_of(threads), 1, 1, Cells(shared_cells + threads.size())};
  (as_blocks ? job.blocks : job.threads) = threads.size();
  return job;
}

TEST(Explore, FindsExactlyWhatANaiveEnumerationDoes) {
  for (unsigned seed = 0; seed < workload(200); ++seed) {
    std::mt19937 random(seed);
    const Threads threads = random_threads(random);
    const Job job = job_of(threads, seed % 2 == 0);

    std::set<Cells> expected;
    std::vector<std::size_t> done(threads.size());
    enumerate(threads, done, job.cells, expected);
    ASSERT_EQ(replayed_outcomes(job), std::multiset(expected.begin(), expected.end())) << job.body;
  }
}

// Walks the graph at random, as a player might, and compares where it ends with a replay.
void expect_walk_replays(const Job& job, const sim::StateGraph& graph, std::mt19937& random) {
  sim::Settings settings = under("lockstep");
  settings.schedule = {
      .kind = sim::Schedule::replay, .weak = graph.is_weak, .turns = graph.opening};
  std::vector<sim::Turn>& turns = settings.schedule.turns;
  const sim::StateGraph::State* state = &graph.states.front();
  while (!state->ending) {
    ASSERT_FALSE(state->moves.empty()) << job.body;
    const sim::StateGraph::Move& move = state->moves[random() % state->moves.size()];
    turns.insert(turns.end(), move.turns.begin(), move.turns.end());
    state = &graph.states.at(move.to);
  }
  Cells shown = job.cells;
  for (std::size_t n = 0; n < graph.cells.size(); ++n)
    shown.at(graph.cells[n].offset / sizeof shown[0]) = state->memory[n].bits;
  ASSERT_EQ(run(job, settings).cells, shown) << job.body << settings.schedule.name();
}

TEST(StateGraph, HasEveryOutcomeAndEachOfItsPathsReplays) {
  for (unsigned seed = 0; seed < workload(120); ++seed) {
    std::mt19937 random(seed);
    const Threads threads = random_threads(random);
    const Job job = job_of(threads, seed % 2 == 0);
    const sim::Exploration exploration = explore_for_page(job, seed % 3 == 0);
    if (exploration.graph_limit == sim::GraphLimit::states) continue;
    const sim::StateGraph graph = exploration.graph.value_or(sim::StateGraph{});
    ASSERT_FALSE(graph.states.empty()) << job.body;

    std::set<std::uint32_t> endings;
    for (const auto& state : graph.states)
      if (state.ending) endings.insert(*state.ending);
    ASSERT_EQ(endings.size(), exploration.outcomes.size()) << job.body;
    for (int walk = 0; walk < 10; ++walk)
      ASSERT_NO_FATAL_FAILURE(expect_walk_replays(job, graph, random));
  }
}

TEST(StateGraph, IsDroppedPastEachLimitWhileTheSearchGoesOn) {
  const std::string fill = R"(mov.u32 %r0, 0; L: mad.wide.u32 %rd0, %r0, 4, %cells;
    st.global.u32 [%rd0], 1; add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 65; @%p0 bra L;)";
  const std::vector<std::pair<Job, sim::GraphLimit>> jobs{
      {{"red.global.add.u32 [%cells], 1;", 1, 9}, sim::GraphLimit::threads},
      {{fill, 1, 2, Cells(65)}, sim::GraphLimit::cells},
      {{"atom.global.add.u32 %r0, [%cells], 1; st.global.u32 [%mine+4], %r0;", 1, 6},
       sim::GraphLimit::states}};
  for (const auto& [job, limit] : jobs) {
    const sim::Exploration exploration = explore_for_page(job);
    EXPECT_TRUE(exploration.complete) << job.body;
    EXPECT_EQ(exploration.graph_limit, limit) << job.body;
    EXPECT_FALSE(exploration.graph) << job.body;
  }
}

TEST(Explore, TellsApartStatesThatDifferOnlyInSharedMemory) {
  const std::string body = R"(.shared .u32 last;
    st.shared.u32 [last], %t; bar.sync 0; ld.shared.u32 %r0, [last]; st.global.u32 [%cells], %r0;)";
  EXPECT_EQ(replayed_outcomes({body, 1, 3, {9}}), (std::multiset<Cells>{{0}, {1}, {2}}));
}

TEST(Explore, ACasLoopEndsAndLosesNothing) {
  const std::string body = R"(ld.relaxed.gpu.u32 %r0, [%cells];
    L: add.u32 %r1, %r0, 1; atom.global.cas.b32 %r2, [%cells], %r0, %r1;
    setp.ne.u32 %p0, %r2, %r0; mov.u32 %r0, %r2; @%p0 bra L;)";
  EXPECT_EQ(replayed_outcomes({body, 1, 4, {0}}), (std::multiset<Cells>{{4}}));
}

TEST(Explore, APollingLoopEndsAndSeesEachValueThatItCould) {
  const std::string body = R"(setp.eq.u32 %p1, %t, 1; @%p1 bra WRITE;
    L: ld.relaxed.gpu.u32 %r0, [%cells]; setp.eq.u32 %p0, %r0, 0; @%p0 bra L;
    st.global.u32 [%cells+4], %r0; ret;
    WRITE: st.relaxed.gpu.u32 [%cells], 1; st.relaxed.gpu.u32 [%cells], 2;)";
  EXPECT_EQ(replayed_outcomes({body, 1, 2, {0, 0}}), (std::multiset<Cells>{{2, 1}, {2, 2}}));
}

TEST(Explore, FindsTheDeadlockOfLocksTakenInOppositeOrders) {
  const Job job{R"(xor.b32 %r1, %t, 1; mad.wide.u32 %rd0, %r1, 4, %cells;
    A: atom.global.cas.b32 %r0, [%mine], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra A;
    B: atom.global.cas.b32 %r0, [%rd0], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra B;
    st.global.u32 [%rd0], 0; st.global.u32 [%mine], 0;)",
                1, 2};
  std::multiset<sim::KernelEnd> endings;
  for (const auto& outcome : explore(job).outcomes) {
    endings.insert(outcome.end);
    EXPECT_EQ(run(job, under(outcome.replay.name())).end == sim::KernelEnd::stuck,
              outcome.end == sim::KernelEnd::stuck);
  }
  EXPECT_EQ(endings, (std::multiset{sim::KernelEnd::finished, sim::KernelEnd::stuck}));
}

TEST(Explore, FindsTheOrderInWhichAWaiterMissesItsSignalAndGivesUp) {
  const Job job{R"(setp.eq.u32 %p1, %t, 1; @%p1 bra PULSE; mov.u32 %r1, 0;
    L: ld.relaxed.gpu.u32 %r0, [%cells];
    add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 500; setp.eq.and.u32 %p0, %r0, 0, %p1; @%p0 bra L;
    st.global.u32 [%cells+4], %r0; ret;
    PULSE: st.relaxed.gpu.u32 [%cells], 1; st.relaxed.gpu.u32 [%cells], 0;)",
                1,
                2,
                {0, 9}};
  EXPECT_EQ(replayed_outcomes(job), (std::multiset<Cells>{{0, 0}, {0, 1}}));
}

TEST(Explore, ACountOfTriesInMemoryDoesNotHideAHang) {
  const Job job{R"(setp.eq.u32 %p1, %t, 1; @%p1 ret; mov.u32 %r1, 0;
    L: ld.relaxed.gpu.u32 %r0, [%cells]; add.u32 %r1, %r1, 1; st.global.u32 [%cells+4], %r1;
    setp.eq.u32 %p0, %r0, 0; @%p0 bra L;)",
                1, 2};
  const sim::Exploration exploration = explore(job);
  EXPECT_TRUE(exploration.complete);
  EXPECT_EQ(exploration.outcomes.at(0).end, sim::KernelEnd::stuck);
}

const std::string ticket = "atom.global.add.u32 %r0, [%cells], 1; st.global.u32 [%mine+4], %r0;";

TEST(Explore, ASpentBudgetIsCalledIncompleteAndLeavesMemoryAsItWas) {
  sim::Settings settings = under("serial");
  settings.explore = true;
  settings.max_states = 20;
  const Ran ran = run({ticket, 1, 4, Cells(5)}, settings);
  EXPECT_FALSE(ran.record.exploration.complete);
  EXPECT_CONTAINS(sim::why_incomplete(ran.record.exploration), "--max-states");
  EXPECT_EQ(ran.cells, (Cells{4, 0, 1, 2, 3}));
  EXPECT_EQ(explore({ticket, 1, 4}).outcomes.size(), 4U * 3 * 2);
}

TEST(Explore, ALargeLaunchIsCalledIncomplete) {
  const sim::Exploration exploration = explore({ticket, 1, 65, Cells(66)});
  EXPECT_FALSE(exploration.complete);
  EXPECT_CONTAINS(sim::why_incomplete(exploration), "65 threads are too many");
}

}  // namespace
}  // namespace atomlab::test
