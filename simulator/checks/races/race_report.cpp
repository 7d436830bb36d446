#include "checks/races/race_report.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "checks/evidence.hpp"
#include "checks/races/race_cause.hpp"

namespace atomlab::sim {
namespace {

// The volatile stores that rely on an earlier read, and can fall on a write that the read missed.
// "If nobody has found one, store mine" relies on nothing, and nor does the release of a lock.
std::set<Pc> find_overwriters(const Program& program, const std::vector<Race>& races,
                              const ReadsBefore& seen) {
  std::set<Pc> found;
  for (const Race& race : races) {
    const auto writes = [&](const Race::Side& s) { return program.code[s.pc].writes_memory(); };
    if (!std::ranges::all_of(race.sides, writes)) continue;
    const auto is_atomic_side = [&](const Race::Side& s) { return is_atomic(program.code[s.pc]); };
    const bool meets_atomic = std::ranges::any_of(race.sides, is_atomic_side);
    for (const Race::Side& side : race.sides) {
      if (!program.code[side.pc].is_volatile) continue;
      const Idioms store(program, side.pc, &seen);
      const auto is_relied_on = [&](Pc pc) {
        const Idioms load(program, pc, &seen);
        if (load.is_check_before_store()) return true;
        // Against a store, only a wait claims the cell. Against an atomic, any other read is stale.
        return load.leads_to(side.pc) && load.is_awaited() != meets_atomic;
      };
      if (store.ends_update() || std::ranges::any_of(store.loads_of_same_address(), is_relied_on))
        found.insert(side.place);
    }
  }
  return found;
}

bool blocks_wait(const Launch& launch) {
  return launch.has_instruction([](const Instruction& i) {
    return i.polled && i.op == Op::load && i.order != Order::plain && i.space != Space::shared;
  });
}

std::set<Pc> find_flag_raisers(const Program& program, const std::vector<Race>& races) {
  std::set<Pc> found;
  for (const Race& race : races) {
    for (const std::size_t n : {0, 1}) {
      const Race::Side &write = race.sides[n], &read = race.sides[1 - n];
      if (!program.code[write.pc].is_volatile || !program.code[write.pc].writes_memory()) continue;
      const auto access_at = [&](Pc pc) {
        return RacingAccess{pc, program.code[pc], {program, pc}};
      };
      if (access_at(read.pc).reads_flag_of(access_at(write.pc))) found.insert(write.place);
    }
  }
  return found;
}

}  // namespace

void trace_race(Race& race, const LaneAccess& later, RecentAccesses& recent,
                const Program& program) {
  const std::optional<LaneAccess> earlier =
      recent.find_before(later, race.sides[0].place, race.sides[0].thread);
  race.is_traced = earlier.has_value();
  std::array<std::vector<LaneAccess>, 2> claims;
  for (const std::size_t n : {0, 1}) {
    const std::optional<LaneAccess> access = n == 0 ? earlier : later;
    if (!access) continue;
    Race::Side& side = race.sides[n];
    side.pc = access->pc;
    claims[n] = recent.claims_held(*access);
    side.holds_lock = !claims[n].empty();
    if (program.code[access->pc].writes_memory()) side.reads_before = recent.reads_before(*access);
  }
  // Of the unrolled copies of a racing load, the copy that the write followed tells the most.
  for (const std::size_t n : {0, 1}) {
    Race::Side& load = race.sides[n];
    const Instruction& i = program.code[load.pc];
    const std::set<Pc> reads = race.sides[1 - n].reads_before.value_or(std::set<Pc>{});
    const auto is_copy = [&](Pc pc) {
      return i.op == Op::load && program.code[pc].location == i.location;
    };
    const auto copy = std::ranges::find_if(reads, is_copy);
    if (copy != reads.end()) load.pc = *copy;
  }
  if (!earlier) return;
  race.link = recent.link_between(*earlier, later);
  race.passes_claim =
      recent.has_lost_claim(*earlier, claims[1]) || recent.has_lost_claim(later, claims[0]);
}

std::vector<Finding> explain_races(const Launch& launch, const std::vector<Race>& races) {
  std::set<Pc> otherwise_racy;
  ReadsBefore seen;
  // A finding stands for a pair of lines, so its advice must serve every race between them.
  std::map<std::pair<SourceLine, SourceLine>, Apart> farthest;
  const auto farthest_like = [&](const Race& race) -> Apart& {
    return farthest[std::minmax(launch.program.line_of(race.sides[0].pc),
                                launch.program.line_of(race.sides[1].pc))];
  };
  for (const Race& race : races) {
    farthest_like(race) = std::max(farthest_like(race), race.farthest);
    if (!race.same_value) otherwise_racy.insert({race.sides[0].place, race.sides[1].place});
    for (const Race::Side& side : race.sides) {
      if (side.reads_before)
        seen[side.pc].insert(side.reads_before->begin(), side.reads_before->end());
    }
  }

  const Program& program = launch.program;
  const std::set<Pc> overwriters = find_overwriters(program, races, seen);
  const std::set<Pc> flag_raisers = find_flag_raisers(program, races);
  const auto access_at = [&](const Race::Side& side) {
    return RacingAccess{side.pc,
                        program.code[side.pc],
                        {program, side.pc, &seen},
                        overwriters.contains(side.place),
                        flag_raisers.contains(side.place)};
  };
  std::vector<Finding> findings;
  for (const Race& race : races) {
    const auto& [earlier, later] = race.sides;
    const RacingPair pair{program, seen, race, access_at(earlier), access_at(later)};
    const Location& a = program.locations[pair.a.instruction.location];
    const Location& b = program.locations[pair.b.instruction.location];
    const std::optional<Cause> known = cause_of(pair);
    if (!known) continue;
    const Cause cause = *known;
    const bool is_idiom = traits_of(cause).severity == Severity::warning;
    // If another access races with both equal stores, that race is reported in their place.
    const bool is_covered = race.same_value && otherwise_racy.contains(earlier.place) &&
                            otherwise_racy.contains(later.place);
    // The toolkit's own idioms are not the user's to mend.
    if (is_idiom && (is_covered || (a.in_library && b.in_library))) continue;
    // A library whose blocks wait for one another relies on more than PTX promises. In place, as in
    // thrust::unique, a block overwrites what another has read, with only a relaxed flag between.
    const bool has_load = pair.either(
        [](const RacingAccess& x, const RacingAccess&) { return x.is_plain(Op::load); });
    if (a.all_library && b.all_library && has_load && blocks_wait(launch)) continue;

    findings.push_back(finding_in(
        launch,
        {.cause = cause,
         .kernel_went_on = true,
         .in_library = a.all_library && b.all_library,
         .cell = race.cell,
         .farthest = farthest_like(race)},
        {site_of(launch, earlier.pc, earlier.thread), site_of(launch, later.pc, later.thread)}));
    findings.back().count = race.count;
    if (is_one_of(cause, Cause::unordered_lock, Cause::unordered_flag, Cause::unordered_atomics,
                  Cause::volatile_without_acquire))
      findings.back().link = race.link;
  }
  return findings;
}

}  // namespace atomlab::sim
