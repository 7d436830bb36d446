# Each header must compile alone as C++17, and so must the manual's examples.
add_library(atomics_cpp17 OBJECT examples.cu)
foreach(header append histogram partition reduce scatter_add select_ordered update)
  file(CONFIGURE OUTPUT only_${header}.cu CONTENT "#include \"atomics/${header}.cuh\"\n")
  target_sources(atomics_cpp17 PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/only_${header}.cu)
endforeach()
target_link_libraries(atomics_cpp17 PRIVATE atomlab::atomics atomlab_sim)
set_target_properties(atomics_cpp17 PROPERTIES CUDA_STANDARD 17)

atomlab_test_program(atomics_test append_test.cu arrays_test.cu fast_math_test.cu scatter_add_test.cu
                     update_test.cu $<TARGET_OBJECTS:atomics_cpp17> $<TARGET_OBJECTS:device_main>)
set_source_files_properties(fast_math_test.cu PROPERTIES COMPILE_OPTIONS -use_fast_math)
atomlab_on_both(atomics atomics_test)

# Too large for the simulator.
atomlab_test_program(atomics_huge_test huge_test.cu $<TARGET_OBJECTS:device_main>)
atomlab_suite(atomics.huge.gpu gpu atomics_huge_test gpu)
