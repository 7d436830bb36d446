#include <fmt/format.h>

#include <algorithm>

#include "harness/gpu_status.hpp"
#include "harness/options.hpp"
#include "harness/report.hpp"
#include "sim/page.hpp"
#include "sim/simulator.hpp"
#include "support/files.hpp"
#include "support/outputs.hpp"
#include "support/terminal.hpp"

namespace atomlab {
namespace {

const support::OutputKind csv_output{.flag = "--csv",
                                     .what = "a table of verdicts",
                                     .extensions = {".csv"},
                                     .opening = "variant,backend,verdict\n"};

std::string to_csv(const Report& report) {
  std::string table(csv_output.opening);
  for (const VariantResult& result : report.results) {
    table += fmt::format("{},{},{}\n", result.variant->name, report.backend.name,
                         to_text(result.trial.verdict));
  }
  return table;
}

Backend choose_simulator(const std::string& reason, const std::string& remedy = "") {
  sim::use_simulator(true);
  return {"sim", "simulator", reason, remedy};
}

Backend choose_backend(const std::string& wanted) {
  if (wanted == "sim") return choose_simulator("as asked");
  const GpuStatus gpu = probe_gpu();
  if (gpu.usable()) return {"gpu", gpu.name, wanted == "gpu" ? "as asked" : "one was found"};
  if (gpu_required())
    throw std::runtime_error("ATOMLAB_REQUIRE_GPU is 1, but " + gpu.problem() + ". " +
                             gpu.remedy());
  if (wanted == "gpu" || !sim::is_built_in()) return {"none", "", gpu.problem(), gpu.remedy()};
  // With no driver there is probably no GPU, and so nothing to mend.
  return choose_simulator(gpu.problem(), gpu.driver_version == 0 ? "" : gpu.remedy());
}

ExitCode run(const Lesson& lesson, Options& options) {
  support::require_outputs({{support::json_output, options.json},
                            {csv_output, options.csv},
                            {support::html_output, options.html}});
  const bool prints_text = options.json != "-" && options.csv != "-" && options.html != "-";
  Report report{&lesson, choose_backend(options.backend), options.request.simulator.trace};
  if (options.html) options.request.simulator.trace = true;
  const bool can_run = report.backend.name != "none";
  if (prints_text) print_backend(report.backend);

  for (const Variant* variant : options.variants) {
    support::Progress progress;
    options.request.progress = [&](int done, int total) {
      progress.update(fmt::format("{}: run {} of {}", variant->name, done, total));
    };
    report.results.push_back(
        can_run ? run_variant(lesson, *variant, options.request)
                : predict_variant(lesson, *variant, options.request, report.backend.reason));
  }

  if (prints_text) options.brief ? print_brief_report(report) : print_report(report);
  if (options.json) support::write_file(*options.json, to_json(report));
  if (options.csv) support::write_file(*options.csv, to_csv(report));
  if (options.html) html::write_page(*options.html, to_page(report));
  if (!can_run) return exit_no_gpu;
  return std::ranges::any_of(report.results, &VariantResult::failed) ? exit_fail : exit_ok;
}

}  // namespace

int run_lesson(const Lesson& lesson, int argc, char** argv) {
  Options options = parse_options(lesson, argc, argv);
  if (options.exit) return *options.exit;
  if (options.list) {
    print_variant_list(lesson);
    return exit_ok;
  }
  if (options.terms) {
    print_all_terms();
    return exit_ok;
  }
  try {
    return run(lesson, options);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", lesson.name, error.what());
    return dynamic_cast<const support::FileError*>(&error) != nullptr ? exit_usage : exit_cuda;
  }
}

}  // namespace atomlab
