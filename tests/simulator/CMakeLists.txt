add_library(sim_test_support STATIC support.cpp)
target_include_directories(sim_test_support PUBLIC ..)
target_link_libraries(sim_test_support PUBLIC atomlab_internals)

atomlab_tests(simulator_test sim report/exchange_test.cpp runs/explore_test.cpp runs/launch_run_test.cpp ptx/opcodes_test.cpp
              ptx/parser_test.cpp runs/reruns_test.cpp schedule/schedule_test.cpp checks/trace_test.cpp checks/undefined_test.cpp
              machine/waiting_test.cpp)
target_link_libraries(simulator_test PRIVATE sim_test_support)

atomlab_tests(races_test sim checks/races/advice_test.cpp checks/races/clock_test.cpp checks/races/ordering_test.cpp
              checks/races/race_property_test.cpp checks/races/shadow_test.cpp)
target_link_libraries(races_test PRIVATE sim_test_support)

atomlab_tests(weak_memory_test sim checks/weak/axioms.cpp checks/weak/oracle_test.cpp)
target_link_libraries(weak_memory_test PRIVATE sim_test_support)

atomlab_tests(simulated_lessons_test sim ../samples/lessons_test.cpp)
add_dependencies(simulated_lessons_test lessons)

# What this toolkit really emits, for the mutation test to damage.
set(corpus ${CMAKE_CURRENT_BINARY_DIR}/mutation_corpus.fatbin)
add_custom_command(OUTPUT ${corpus} DEPENDS ptx/mutation_corpus.cu VERBATIM
  COMMAND ${CMAKE_CUDA_COMPILER} "$<$<BOOL:${CMAKE_CUDA_HOST_COMPILER}>:-ccbin=${CMAKE_CUDA_HOST_COMPILER}>"
          -fatbin -arch=compute_${ATOMLAB_SIM_ARCHITECTURE} -lineinfo --no-compress -o ${corpus}
          ${CMAKE_CURRENT_SOURCE_DIR}/ptx/mutation_corpus.cu
  COMMAND_EXPAND_LISTS)
atomlab_tests(mutation_test sim ptx/mutation_test.cpp ${corpus})
target_link_libraries(mutation_test PRIVATE atomlab_internals)
target_compile_definitions(mutation_test PRIVATE ATOMLAB_CORPUS="${corpus}")
