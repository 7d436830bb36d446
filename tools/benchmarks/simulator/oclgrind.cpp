#include <fmt/format.h>

#include <cstdlib>

#include "bench.hpp"
#include "support/files.hpp"
#include "workloads/workloads.hpp"

namespace atomlab::bench {
namespace {

constexpr auto kernel_source = R"(
kernel void histogram(global const uint* values, global uint* bins) {{
  atomic_add(&bins[values[get_global_id(0)] * {}u >> 24], 1);
}}
)";

// The source, the kernel, the global and local sizes, and then each argument.
constexpr auto launch_description = R"({}
histogram
{} 1 1
{} 1 1
<size={} range=0:1:{}>
<size={} fill=0 dump>
)";

bool shows_the_right_bins(const std::string& output, unsigned threads) {
  unsigned bin = 0;
  for (const unsigned count : expected_histogram(threads)) {
    if (output.find(fmt::format("bins[{}] = {}\n", bin++, count)) == std::string::npos)
      return false;
  }
  return output.find("data race") == std::string::npos;
}

}  // namespace

std::optional<process::Finished> oclgrind_histogram(unsigned threads, bool check_races) {
  const support::TempFolder folder;
  const std::string source = folder / "histogram.cl";
  const std::string launch = folder / "histogram.sim";
  support::write_file(source, fmt::format(kernel_source, scatter));
  support::write_file(
      launch, fmt::format(launch_description, source, threads, block_size,
                          threads * sizeof(unsigned), threads - 1, bin_count * sizeof(unsigned)));

  setenv("OCLGRIND_NUM_THREADS", "1", 1);
  std::vector<std::string> command{"oclgrind-kernel", launch};
  if (check_races) command.insert(command.begin() + 1, "--data-races");
  std::optional<process::Finished> child = process::run(command);
  if (child && !shows_the_right_bins(child->out + child->err, threads)) child->exit_code = 1;
  return child;
}

}  // namespace atomlab::bench
