#include <gtest/gtest.h>

#include "report/names.hpp"
#include "simulator/support.hpp"

namespace atomlab::test {
namespace {

// How a trace shows a word that is loaded as this PTX type.
std::string shown(std::uint32_t word, const std::string& type) {
  const Job job{.body = "ld.global." + type + " %r0, [%cells];", .cells = {word}};
  const sim::Record record = run(job, {.check = false, .trace = true}).record;
  return sim::name_of(record.trace.at(0).lanes.at(0).touch.value().before);
}

TEST(TraceValues, AreDecimal) {
  EXPECT_EQ(shown(0, "u32"), "0");
  EXPECT_EQ(shown(257, "u32"), "257");
  EXPECT_EQ(shown(257, "u16"), "257");
  EXPECT_EQ(shown(0xFFFFFFFF, "s32"), "-1");
  EXPECT_EQ(shown(0x3FC00000, "f32"), "1.5");
}

TEST(TraceValues, ShowWhatAMemsetLeftInHexadecimal) {
  EXPECT_EQ(shown(0xCDCDCDCD, "u32"), "0xCDCDCDCD");
  EXPECT_EQ(shown(0x01010101, "f32"), "0x01010101");
  EXPECT_EQ(shown(0xA5A5A5A5, "u32"), "unset");
}

}  // namespace
}  // namespace atomlab::test
