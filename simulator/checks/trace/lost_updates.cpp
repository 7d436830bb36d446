#include "checks/trace/lost_updates.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace atomlab::sim {
namespace {

using BlockAndThread = std::pair<std::uint32_t, std::uint32_t>;

struct TracedWrite {
  TraceLane* lane;
  BlockAndThread thread;
  std::uint64_t step;
  std::ptrdiff_t base;  // the position of the write that it builds on, or -1
};

struct CellWrites {
  std::vector<TracedWrite> writes;
  std::map<BlockAndThread, std::ptrdiff_t> loaded;  // the write that each thread has last read
};

bool is_racing_store(const TraceStep& step, const std::vector<Finding>& findings) {
  const auto is_step = [&](const Site& site) {
    return site.what.access == AccessKind::store && site.line == step.line &&
           site.file == step.file;
  };
  return step.what.access == AccessKind::store &&
         std::ranges::any_of(findings, [&](const Finding& finding) {
           return finding.is_race() && finding.is_error() &&
                  std::ranges::any_of(finding.sites, is_step);
         });
}

// Steps between which no change to memory was left out of the trace.
class Stretch {
 public:
  void add(TraceStep& step, bool races) {
    for (TraceLane& lane : step.lanes) {
      const BlockAndThread thread{step.block, step.warp * warp_size + lane.lane};
      if (step.what.access == AccessKind::barrier) last_barrier_[thread] = step.step;
      if (lane.touch) add_access({&lane, thread, step.step}, step.what.access, races);
    }
  }

  // If the launch goes on, a thread may yet store what it has loaded, and so save a write.
  void finish(bool goes_on) {
    for (auto& [cell, history] : cells_) {
      const auto save_from = [&writes = history.writes](std::ptrdiff_t n) {
        for (; n >= 0 && writes[n].lane->is_lost; n = writes[n].base)
          writes[n].lane->is_lost = false;
      };
      save_from(std::ssize(history.writes) - 1);
      if (!goes_on) continue;
      for (const auto& [thread, seen] : history.loaded) save_from(seen);
    }
    *this = {};
  }

 private:
  void add_access(TracedWrite access, AccessKind kind, bool races) {
    const auto& [cell, before, after] = access.lane->touch.value();
    auto& [writes, loaded] =
        cells_[{cell.region, cell.space == Space::shared ? cell.block : 0, cell.offset}];
    const std::ptrdiff_t latest = std::ssize(writes) - 1;
    if (kind == AccessKind::load) {
      std::ptrdiff_t& seen = loaded[access.thread] = latest;
      while (access.lane->newest && seen >= 0 &&
             writes[seen].lane->touch->after.bits != before.bits)
        --seen;
      return;
    }
    const auto seen = loaded.extract(access.thread);
    const bool overwrites = races && seen && seen.mapped() < latest &&
                            !has_barrier_since(writes[latest], access.thread);
    access.base = overwrites ? seen.mapped() : latest;
    access.lane->is_lost = kind == AccessKind::store || before.bits != after.bits;
    if (access.lane->is_lost) writes.push_back(access);
  }

  bool has_barrier_since(const TracedWrite& write, BlockAndThread thread) {
    return write.thread.first == thread.first && last_barrier_[write.thread] > write.step &&
           last_barrier_[thread] > write.step;
  }

  std::map<std::tuple<std::string, std::uint32_t, std::int64_t>, CellWrites> cells_;
  std::map<BlockAndThread, std::uint64_t> last_barrier_;
};

}  // namespace

void mark_lost_updates(std::vector<TraceStep>& trace, const std::vector<Finding>& findings) {
  Stretch stretch;
  for (std::size_t n = 0; n < trace.size(); ++n) {
    if (n > 0 && trace[n].follows_unseen_change)
      stretch.finish(trace[n].launch == trace[n - 1].launch);
    stretch.add(trace[n], is_racing_store(trace[n], findings));
  }
  stretch.finish(false);
}

}  // namespace atomlab::sim
