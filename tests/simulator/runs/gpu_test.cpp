// The library's interface for PTX, and what it refuses.

#include <gtest/gtest.h>

#include "simulator/support.hpp"

namespace atomlab::test {
namespace {

TEST(Gpu, KeepsMemoryBetweenLaunchesAndGivesFindingsAsData) {
  sim::Gpu gpu;
  gpu.load_ptx(module_with("atom.global.add.u32 %r0, [%cells], 1;\nst.global.u32 [%cells+4], %t;"));
  Cells cells{5, 0};
  const sim::Gpu::Address address = gpu.allocate("pair", 8);
  gpu.write(address, std::as_bytes(std::span(cells)));
  for (int n = 0; n < 2; ++n) {
    EXPECT_EQ(gpu.launch("k", {2, 1, 1}, {3, 1, 1}, {std::as_bytes(std::span(&address, 1))}),
              sim::KernelEnd::finished);
  }
  gpu.read(std::as_writable_bytes(std::span(cells)), address);
  EXPECT_EQ(cells[0], 17);

  const sim::Record record = gpu.finish();
  ASSERT_EQ(record.findings.size(), 1);
  const sim::Finding& race = record.findings[0];
  EXPECT_TRUE(race.is_race());
  EXPECT_EQ(race.sites.at(0).line, 2);
  EXPECT_EQ(race.diagnosis.cell.value().region, "pair");
  EXPECT_EQ(race.diagnosis.cell.value().offset, 4);
}

TEST(Gpu, RefusesWhatDoesNotFit) {
  sim::Gpu gpu({.max_memory_mib = 1});
  EXPECT_THROW(gpu.load_ptx("nonsense"), std::runtime_error);
  gpu.load_ptx(module_with("ret;"));
  EXPECT_THROW(gpu.allocate("huge", SIZE_MAX), std::runtime_error);
  const sim::Gpu::Address address = gpu.allocate("word", 4);
  const auto pointer = std::as_bytes(std::span(&address, 1));
  EXPECT_THROW(gpu.write(address, pointer), std::runtime_error);

  constexpr sim::Gpu::Shape one{1, 1, 1};
  EXPECT_THROW(gpu.launch("other", one, one, {pointer}), std::runtime_error);
  EXPECT_THROW(gpu.launch("k", one, one, {}), std::runtime_error);
  EXPECT_THROW(gpu.launch("k", one, one, {pointer.first(4)}), std::runtime_error);
  EXPECT_THROW(gpu.launch("k", {0, 1, 1}, one, {pointer}), std::runtime_error);
  EXPECT_THROW(gpu.launch("k", one, {1025, 1, 1}, {pointer}), std::runtime_error);
  EXPECT_THROW(gpu.launch("k", one, one, {pointer}, 1 << 20), std::runtime_error);
  EXPECT_EQ(gpu.launch("k", one, one, {pointer}), sim::KernelEnd::finished);
}

}  // namespace
}  // namespace atomlab::test
