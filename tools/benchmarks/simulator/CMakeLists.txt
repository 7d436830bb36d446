add_executable(simulator_bench baseline.cpp cases.cpp oclgrind.cpp simulator_bench.cpp workloads/workloads.cu)
target_link_libraries(simulator_bench PRIVATE atomlab_harness atomlab_process CLI11::CLI11
                      fmt::fmt-header-only nlohmann_json::nlohmann_json)
target_compile_options(simulator_bench PRIVATE ${ATOMLAB_QUICK_TO_COMPILE})
target_compile_definitions(simulator_bench PRIVATE ATOMLAB_WORKLOADS="${CMAKE_CURRENT_SOURCE_DIR}/workloads")
