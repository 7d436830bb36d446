// Times the helpers in common/atomics beside CUB, a device copy, and the ladder's slower rungs.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "bench.hpp"
#include "harness/device_buffer.hpp"
#include "harness/gpu_status.hpp"
#include "harness/options.hpp"
#include "support/files.hpp"
#include "support/integer_option.hpp"
#include "support/outputs.hpp"

namespace atomlab::bench {
namespace {

using Json = nlohmann::ordered_json;

struct Settings {
  std::optional<std::string> json;
  std::string workload;
  std::int64_t smallest = 10;
  std::int64_t largest = 28;
  std::int64_t runs = 51;
  bool no_ladder = false;
};

Json measure_job(const Job& job, const Settings& settings) {
  Json row{{"workload", job.workload}, {"case", job.case_name}, {"n", job.n}, {"verified", true}};
  const auto add_time = [&](Json& object, const std::string& name,
                            const std::function<void()>& run) {
    const Timing timing = time_on_gpu(run, static_cast<int>(settings.runs));
    object[name + "_ms"] = timing.median_ms;
    object[name + "_spread_ms"] = timing.high_ms - timing.low_ms;
  };
  for (const Method& method : job.methods) {
    const bool is_rung = method.name != "ours" && method.name != "cub";
    if (is_rung && settings.no_ladder) continue;
    method.run();
    finish_launch();
    if (const Problem problem = method.check()) {
      throw std::domain_error(fmt::format("{} ({}, n = {}) by {} is wrong: {}", job.workload,
                                          job.case_name, job.n, method.name, *problem));
    }
    add_time(is_rung ? row["ladder"] : row, method.name, method.run);
    if (const Problem problem = method.check()) {
      throw std::domain_error(fmt::format("{} by {} went wrong when repeated: {}", job.workload,
                                          method.name, *problem));
    }
  }

  // The floor is the time that a copy takes to move as many bytes as the job reads and writes.
  const DeviceBuffer<char> target("copy", job.bytes_read);
  add_time(row, "copy", [&] {
    check(cudaMemcpyAsync(target.get(), job.input, job.bytes_read, cudaMemcpyDeviceToDevice),
          "copying");
  });
  const double share =
      static_cast<double>(job.bytes_read + job.bytes_written) / (2.0 * job.bytes_read);
  row["floor_ms"] = share * row["copy_ms"].get<double>();
  return row;
}

void print_row(std::FILE* out, const Json& row) {
  const double ours = row["ours_ms"];
  const double cub = row["cub_ms"];
  fmt::print(out, "{:<15}{:<27} 2^{:<3}{:>9.4f} ±{:.4f}{:>9.4f} ±{:.4f}{:>7.2f}{:>9.4f} ",
             row["workload"].get<std::string>(), row["case"].get<std::string>(),
             std::countr_zero(row["n"].get<std::size_t>()), ours,
             row["ours_spread_ms"].get<double>() / 2, cub, row["cub_spread_ms"].get<double>() / 2,
             cub / ours, row["floor_ms"].get<double>());
  const Json ladder = row.value("ladder", Json::object());
  for (const auto& rung : ladder.items()) {
    const std::string& key = rung.key();
    if (!key.ends_with("_spread_ms"))
      fmt::print(out, " {} {:.4g}", key.substr(0, key.size() - 3), rung.value().get<double>());
  }
  fmt::print(out, "\n");
  std::fflush(out);
}

int run(const Settings& settings) {
  support::require_outputs({{support::json_output, settings.json}});
  const GpuStatus gpu = probe_gpu();
  if (!gpu.usable()) {
    fmt::print(stderr, "atomics_bench needs a GPU, and {}. {}\n", gpu.problem(), gpu.remedy());
    return gpu_required() ? exit_cuda : exit_no_gpu;
  }
  std::FILE* out = settings.json == "-" ? stderr : stdout;
  fmt::print(out,
             "Backend: GPU, {}. Median times in ms, ± half the interquartile range; all checked "
             "against gold.\n"
             "CUB's select and partition keep the input's order; append and append3 do not.\n"
             "{:<43}{:<5}{:>9}{:>17}{:>15}{:>9}  ladder\n",
             gpu.name, "workload", "n", "ours", "CUB", "CUB/ours", "floor");

  Json report{{"device", gpu.name}, {"cuda", CUDART_VERSION}, {"results", Json::array()}};
  const Measure measure = [&](const Job& job) {
    report["results"].push_back(measure_job(job, settings));
    print_row(out, report["results"].back());
  };
  for (const auto& [name, bench] : {std::pair{"append", &bench_append},
                                    {"append3", bench_append3},
                                    {"select_ordered", bench_select_ordered},
                                    {"scatter_add", bench_scatter_add},
                                    {"histogram", bench_histogram},
                                    {"cas_update", bench_product}}) {
    if (!settings.workload.empty() && settings.workload != name) continue;
    // A histogram's items are bytes, so it goes on to four times as many. Sorting pairs takes
    // far more memory, so those stop sooner.
    const int further = bench == bench_histogram ? 2 : 0;
    const std::int64_t largest =
        std::min<std::int64_t>(settings.largest + further, bench == bench_scatter_add ? 26 : 30);
    for (std::int64_t power = settings.smallest; power <= largest; power += 2)
      bench(std::size_t{1} << power, measure);
  }
  if (settings.json) support::write_file(*settings.json, report.dump(1) + "\n");
  return exit_ok;
}

}  // namespace
}  // namespace atomlab::bench

int main(int argc, char** argv) {
  using namespace atomlab;
  bench::Settings settings;
  CLI::App app("Times atomlab's atomic helpers beside CUB and a device copy.", "atomics_bench");
  app.add_option("--json", settings.json, "Write the results as JSON; - is standard output")
      ->type_name("FILE");
  app.add_option("--workload", settings.workload, "Run only one")
      ->check(CLI::IsMember(
          {"append", "append3", "select_ordered", "scatter_add", "histogram", "cas_update"}));
  support::add_integer(app, "--smallest", 10, 28, "The first size, as a power of two (default 10)",
                       settings.smallest);
  support::add_integer(app, "--largest", 10, 28, "The last size (default 28, which needs 6 GiB)",
                       settings.largest);
  support::add_integer(app, "--runs", 3, 10'000, "The most timed runs of each (default 51)",
                       settings.runs);
  app.add_flag("--no-ladder", settings.no_ladder, "Leave out the slower rungs");
  try {
    app.parse(argc, argv);
    if (settings.smallest > settings.largest)
      throw CLI::ValidationError("--smallest must not be above --largest");
    return bench::run(settings);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_ok : exit_usage;
  } catch (const std::exception& error) {
    fmt::print(stderr, "atomics_bench: {}\n", error.what());
    if (dynamic_cast<const support::FileError*>(&error) != nullptr) return exit_usage;
    return dynamic_cast<const std::domain_error*>(&error) != nullptr ? exit_fail : exit_cuda;
  }
}
