set(CMAKE_UNITY_BUILD ${ATOMLAB_UNITY})
add_subdirectory(report/html)

# What the simulator is asked and what it answers, as data and as text.
add_library(atomlab_sim_report STATIC
  report/exchange.cpp types/facts.cpp types/library_files.cpp types/settings.cpp types/sources.cpp
  report/advice.cpp report/call_advice.cpp report/copy_advice.cpp report/links.cpp report/names.cpp
  report/stream_advice.cpp report/text.cpp report/undefined_advice.cpp report/wording.cpp)
target_link_libraries(atomlab_sim_report PUBLIC atomlab_support PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only>)
target_include_directories(atomlab_sim_report PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_options(atomlab_sim_report PRIVATE ${ATOMLAB_QUICK_TO_COMPILE})

# PTX may name the toolkit's headers through a link or not, so library_files.cpp is told both ways.
file(REAL_PATH ${CUDAToolkit_BIN_DIR} real_bin)
set(toolkit_folders "")
foreach(folder IN LISTS CUDAToolkit_INCLUDE_DIRS CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES
               ITEMS ${CUDAToolkit_BIN_DIR}/../include ${real_bin}/../include)
  if(EXISTS ${folder}/cuda_runtime_api.h)
    cmake_path(SET named NORMALIZE ${folder}/)
    file(REAL_PATH ${folder} real)
    string(APPEND toolkit_folders "R\"(${named})\", R\"(${real}/)\",\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT toolkit_folders.inc CONTENT "${toolkit_folders}")
target_include_directories(atomlab_sim_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

if(NOT ATOMLAB_SIM)
  add_library(atomlab_sim STATIC absent.cpp)
  target_link_libraries(atomlab_sim PUBLIC atomlab_sim_report CUDA::cudart_static)
  return()
endif()

# The simulator itself, which needs no CUDA header. What runs once for a program or a finding is
# optimised less than what runs for every instruction.
add_library(atomlab_sim_cold OBJECT
  checks/declarations.cpp checks/evidence.cpp checks/faults.cpp checks/findings.cpp
  checks/idioms.cpp checks/races/race_cause.cpp checks/races/race_report.cpp checks/trace/trace.cpp
  runs/graph_recorder.cpp
  machine/device_printf.cpp machine/handlers.cpp machine/launch.cpp
  ptx/declaration.cpp ptx/decoder.cpp ptx/flow.cpp ptx/line_table.cpp ptx/lowering.cpp ptx/modifiers.cpp
  ptx/opcodes.cpp ptx/parser.cpp ptx/registers.cpp ptx/symbols.cpp ptx/tokens.cpp ptx/wait_loops.cpp
  checks/races/early_exits.cpp
  runs/launch_run.cpp runs/reruns.cpp runs/running_launch.cpp runs/session.cpp
  runs/side_run.cpp runs/simulator.cpp
  checks/streams/dependency_watch.cpp host/instruction.cpp checks/streams/host_trace.cpp host/page_guard.cpp
  host/unset_pages.cpp checks/streams/work_queue.cpp
  checks/undefined/bit_fields.cpp checks/undefined/propagation.cpp)
target_link_libraries(atomlab_sim_cold PRIVATE atomlab_sim_report)
target_compile_options(atomlab_sim_cold PRIVATE -Og)

add_library(atomlab_sim_core STATIC $<TARGET_OBJECTS:atomlab_sim_cold>
  checks/recent_accesses.cpp
  runs/explore.cpp
  machine/async_copies.cpp machine/atomic_result.cpp machine/barriers.cpp machine/bitwise.cpp
  machine/cycle_detection.cpp machine/clusters.cpp machine/control.cpp machine/convert.cpp machine/events.cpp
  machine/fingerprint.cpp machine/floating.cpp machine/floats.cpp machine/hang_monitor.cpp machine/integer.cpp machine/machine.cpp
  machine/address_space.cpp machine/load_store.cpp machine/memory.cpp machine/narrow_floats.cpp machine/special.cpp
  machine/stall_round.cpp machine/video.cpp
  checks/races/clock.cpp checks/races/copies_in_flight.cpp checks/races/detector.cpp checks/races/happens_before.cpp checks/races/history.cpp
  checks/races/mbarrier_use.cpp checks/races/proxy_fences.cpp checks/races/release_sequences.cpp checks/races/shadow.cpp
  schedule/priorities.cpp schedule/schedule.cpp schedule/turns.cpp
  checks/streams/footprint.cpp checks/streams/page_marks.cpp checks/streams/pending.cpp checks/streams/work_clock.cpp
  checks/undefined/undefined_values.cpp checks/undefined/unwritten_results.cpp checks/undefined/warp_values.cpp
  checks/undefined/written.cpp
  checks/weak/weak_memory.cpp)
target_link_libraries(atomlab_sim_core PUBLIC atomlab_sim_report)
target_compile_options(atomlab_sim_core PRIVATE -ffp-contract=off
                       $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
# In position-independent code, GCC would otherwise inline no function that has external linkage.
if(NOT ATOMLAB_SANITIZE)
  target_compile_options(atomlab_sim_core PRIVATE -fno-semantic-interposition)
endif()
set_source_files_properties(machine/floats.cpp PROPERTIES COMPILE_OPTIONS -frounding-math)

include(${PROJECT_SOURCE_DIR}/cmake/WrapRuntime.cmake)
set(wrap_options ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/wrap.options)
atomlab_wrap_runtime(${CMAKE_CURRENT_SOURCE_DIR}/cudart/entry_points.hpp ${wrap_options})

# Linking this puts the simulator behind a program's CUDA calls.
add_library(atomlab_sim STATIC
  cudart/copy_calls.cpp cudart/device.cpp cudart/device_calls.cpp cudart/driver_guard.cpp
  cudart/fatbin.cpp cudart/graph_calls.cpp host/faults.cpp host/watch.cpp
  cudart/interruption.cpp cudart/kernel_calls.cpp cudart/launch_calls.cpp cudart/managed_calls.cpp
  cudart/memory_calls.cpp cudart/background_worker.cpp cudart/wrap/overlap_wrappers.cpp cudart/pool_calls.cpp
  cudart/properties.cpp cudart/simulated_call.cpp cudart/wrap/special_wrappers.cpp report/standalone.cpp
  report/status_line.cpp cudart/stream_calls.cpp cudart/streams.cpp cudart/wrap/system_calls.cpp
  cudart/wrap/wrappers.cpp)
target_compile_options(atomlab_sim PRIVATE ${ATOMLAB_QUICK_TO_COMPILE})
target_compile_definitions(atomlab_sim PRIVATE __CUDA_API_VERSION_INTERNAL)
target_include_directories(atomlab_sim PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(atomlab_sim PUBLIC atomlab_sim_core CUDA::cudart_static)
target_compile_options(atomlab_sim INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;--no-compress>")
target_link_options(atomlab_sim INTERFACE
  "$<HOST_LINK:$<BUILD_INTERFACE:LINKER:@${wrap_options}>>"
  "$<HOST_LINK:$<INSTALL_INTERFACE:LINKER:@$<INSTALL_PREFIX>/lib/atomlab/wrap.options>>")
set_target_properties(atomlab_sim PROPERTIES EXPORT_NAME sim)
add_library(atomlab::sim ALIAS atomlab_sim)
