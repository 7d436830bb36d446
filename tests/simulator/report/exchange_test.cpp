// What passes between atomcheck and the program that it runs.

#include "sim/exchange.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "sim/json.hpp"
#include "simulator/support.hpp"

namespace atomlab::test {
namespace {

sim::Record record_of_a_race() {
  const Job job{"ld.global.u32 %r0, [%cells]; add.u32 %r0, %r0, 1; st.global.u32 [%cells], %r0;", 2,
                2};
  return run(job, {.trace = true, .explore = true}).record;
}

nlohmann::json json_of(const sim::Record& record) {
  return {sim::json_of(sim::explain(record.findings)), sim::json_of(record.trace),
          sim::json_of(record.exploration), sim::json_of(record.counts)};
}

TEST(Exchange, ARecordArrivesWhole) {
  const sim::Record sent = record_of_a_race();
  ASSERT_FALSE(sent.findings.empty() || sent.trace.empty() || sent.exploration.outcomes.empty());
  EXPECT_EQ(json_of(sim::decode_record(sim::encode(sent))), json_of(sent));
}

TEST(Exchange, ARequestKeepsNegativeNumbersAndAnyBytes) {
  sim::CheckRequest sent{.sources = {{"é \n.cu", {"", std::string("\0\xFF", 2)}}}};
  sent.settings.trace_warp = -1;
  sent.settings.schedule = sim::Schedule::parse("replay:t0,t1:3").value();
  const sim::CheckRequest got = sim::decode_request(sim::encode(sent));
  EXPECT_EQ(got.sources, sent.sources);
  EXPECT_EQ(got.settings.trace_warp, -1);
  EXPECT_EQ(got.settings.schedule.name(), "replay:t0,t1:3");
}

TEST(Exchange, RefusesARecordThatIsCutShortOrTooLong) {
  const std::string bytes = sim::encode(record_of_a_race());
  for (std::size_t size = 0; size < bytes.size(); size += 7)
    EXPECT_THROW(sim::decode_record(bytes.substr(0, size)), std::runtime_error) << size;
  EXPECT_THROW(sim::decode_record(bytes + '\0'), std::runtime_error);
}

}  // namespace
}  // namespace atomlab::test
