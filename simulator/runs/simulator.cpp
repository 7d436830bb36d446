#include "runs/simulator.hpp"

#include "checks/undefined/unwritten_results.hpp"
#include "report/wording.hpp"

namespace atomlab::sim {

Simulator::Simulator() { begin({}); }
Simulator::~Simulator() = default;

void Simulator::begin(const Settings& settings) {
  session_ = std::make_unique<Session>(sources_, memory_, written_);
  session_->on_status = [this](const Status& status) { on_status(status); };
  session_->settings = settings;
  session_->deadline.seconds = settings.max_seconds;
}

const Settings& Simulator::settings() const { return session_->settings; }
const std::vector<Finding>& Simulator::findings() const { return session_->findings.list(); }
std::int64_t Simulator::launches() const { return session_->counter.counts.launches; }

Record Simulator::record() const {
  Record record{session_->counter.counts,        session_->findings.list(),
                session_->tracer.steps(),        session_->exploration,
                session_->findings.suppressed(), session_->findings.unread_sources()};
  record.reruns = session_->reruns.counts();
  record.unchecked_launches = session_->unchecked_launches;
  if (!session_->running.empty()) {
    const Status& status = session_->running.rbegin()->second;
    record.unfinished = {status.launch, demangle(std::string(status.kernel)), status.blocks,
                         status.blocks_ended};
  }
  put_into_words(record, session_->settings);
  return record;
}

std::unique_ptr<RunningLaunch> Simulator::start(Launch& launch, const RunningLaunch::Terms& terms) {
  const Settings& settings = session_->settings;
  if (launch.grid.count() > settings.max_threads / launch.block.count()) {
    throw CannotSimulate(demangle(launch.kernel.name) + " is launched with more than " +
                             std::to_string(settings.max_threads) + " threads",
                         Limit::threads);
  }
  if (session_->deadline.has_passed())
    throw CannotSimulate(session_->deadline.refusal("the program"));
  launch.max_steps = settings.max_steps;
  launch.max_mib = settings.max_memory_mib;
  launch.deadline = session_->deadline;
  session_->launched.try_emplace(&launch.kernel, &launch.program);
  declarations_.describe_memory(launch, memory_, sources_);
  return std::make_unique<RunningLaunch>(*session_, launch, terms);
}

std::optional<Fault::Kind> Simulator::run(Launch& launch) {
  const std::unique_ptr<RunningLaunch> running = start(launch, {});
  running->advance(~Word{0}, false);
  return running->run().fault();
}

void Simulator::note_copy(const Bytes& to, const Bytes& from, std::size_t size) {
  if (from.region != nullptr && to.region != nullptr && !to.region->host_visible)
    return written_.copy(*to.region, to.offset, *from.region, from.offset, size);
  if (from.region != nullptr) {
    report_results(written_.take_results(*from.region, from.offset, size));
    if (auto gaps =
            find_unwritten_results(written_.of(*from.region), *from.region, from.offset, size))
      report(std::move(*gaps));
  }
  if (to.region != nullptr) written_.of(*to.region).write(to.offset, size);
}

bool Simulator::is_forgotten(const Region& region) {
  const auto may_fill_it = [](auto& entry) {
    auto& [program, answer] = entry.second;
    if (!answer) answer = may_fill_a_list(*program, *entry.first);
    return answer == true;
  };
  return settings().check && launches() > 0 && written_.of(region).is_untouched() &&
         std::ranges::none_of(session_->launched, may_fill_it);
}

bool Simulator::may_lack_results(const Region& region) {
  return sim::may_lack_results(written_.of(region));
}

bool Simulator::note_host_read(const Bytes& from) {
  const Region& region = *from.region;
  if (!may_be_unwritten_result(written_.of(region), region, from.offset)) return true;
  note_copy({}, {&region, 0}, region.size);
  return false;
}

void Simulator::free(Region& region) {
  report_results(written_.take_unread(&region));
  written_.forget(region);
  region.is_adopted ? memory_.forget(region) : memory_.free(region);
}

void Simulator::end() { report_results(written_.take_unread(nullptr)); }

void Simulator::report_results(std::vector<Finding> findings) {
  for (Finding& finding : findings) session_->findings.add(std::move(finding));
}

}  // namespace atomlab::sim
