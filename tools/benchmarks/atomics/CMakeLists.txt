add_executable(atomics_bench append.cu histogram.cu input.cpp main.cpp product.cu
                             scatter_add.cu)
target_link_libraries(atomics_bench PRIVATE atomlab::atomics atomlab_harness CLI11::CLI11
                                            fmt::fmt-header-only nlohmann_json::nlohmann_json)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS "${ATOMLAB_QUICK_TO_COMPILE}")
