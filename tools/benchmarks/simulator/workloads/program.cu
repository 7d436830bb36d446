// The workloads as a program of their own: "program NAME BLOCKS". Any release's atomcheck can link
// it with that release's simulator, and "--copy-to PATH" then keeps the executable.

#include <filesystem>

#include "workloads.cu"  // NOLINT(bugprone-suspicious-include): atomcheck takes one file

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  if (std::string(argv[1]) == "--copy-to")
    return !std::filesystem::copy_file("/proc/self/exe", argv[2]);
  return atomlab::bench::run_workload(argv[1], std::stoul(argv[2])) ? 0 : 1;
}
