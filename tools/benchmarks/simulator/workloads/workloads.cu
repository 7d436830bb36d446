#include "workloads.hpp"

#include <map>

#include "atomics.cuh"
#include "textbook.cuh"

namespace atomlab::bench {

bool run_workload(const std::string& name, unsigned blocks) {
  const std::map<std::string, bool (*)(unsigned)> workloads{
      {"stream", run_stream},
      {"matmul", run_matmul},
      {"shared_histogram", run_shared_histogram},
      {"bitonic_sort", run_bitonic_sort},
      {"stencil", run_stencil},
      {"histogram", run_histogram},
      {"last_block", run_last_block},
      {"ordered_add", run_ordered_add},
      {"locks", run_locks},
      {"grid_sync", run_grid_sync}};
  return workloads.at(name)(blocks);
}

}  // namespace atomlab::bench
