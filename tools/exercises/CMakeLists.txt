add_executable(exercises answer.cpp atomics_cap.cpp attempt.cpp catalogue.cpp classroom.cpp csv.cpp
                         json_report.cpp judge.cpp main.cpp report.cpp shortcuts.cpp trials.cpp watch.cpp)
target_link_libraries(exercises PRIVATE atomlab_program CLI11::CLI11 fmt::fmt-header-only
                                        nlohmann_json::nlohmann_json)
target_compile_definitions(exercises PRIVATE ATOMLAB_SAMPLES="${PROJECT_SOURCE_DIR}/samples")
target_compile_options(exercises PRIVATE ${ATOMLAB_QUICK_TO_COMPILE})
add_dependencies(exercises atomlab_sim)
