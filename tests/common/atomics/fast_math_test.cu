// Compiled with -use_fast_math. Its keys are unsigned, and those of scatter_add_test.cu are int, so
// that the linker cannot take that file's kernels for these.

#include <cfloat>

#include "atomics/scatter_add.cuh"
#include "support.hpp"

namespace atomlab::test {
namespace {

TEST(FastMath, ScatterAddIsExactByDefaultAndKeepsSubnormals) {
  for (const std::size_t size : {10, 4200}) {
    std::vector<unsigned> keys{0, 0, 1, 1, 2, 2, 2, 3};
    std::vector<float> values{FLT_TRUE_MIN, FLT_TRUE_MIN, FLT_MIN, -0x1.8p-126F,
                              1e30F,        FLT_TRUE_MIN, -1e30F,  0x1.234p-130F};
    keys.resize(size);
    values.resize(size);
    const DeviceBuffer on_device_keys("keys", keys);
    const DeviceBuffer on_device_values("values", values);
    const DeviceBuffer<float> sums("sums", 4);
    const DeviceBuffer<char> scratch("scratch", atomics::scatter_add_scratch(size, 4));
    check(atomics::scatter_add(on_device_keys.get(), on_device_values.get(), size, sums.get(), 4,
                               scratch.get()),
          "scatter_add");
    EXPECT_EQ(sums.to_host(),
              (std::vector<float>{0x1p-148F, -0x1p-127F, 0x1p-149F, 0x1.234p-130F}));
  }
}

}  // namespace
}  // namespace atomlab::test
