#pragma once

#include <string>

#include "cases.hpp"
#include "process/child.hpp"
#include "support/temp_folder.hpp"

namespace atomlab::bench {

// Today's workloads, linked with the simulator of another build or installation.
class Baseline {
 public:
  // `build` is the folder that holds bin/atomcheck. Throws support::FileError if that cannot link
  // them.
  explicit Baseline(const std::string& build);

  // Always with checks on.
  std::optional<process::Finished> run(const Case& c) const;

 private:
  support::TempFolder folder_;
};

}  // namespace atomlab::bench
