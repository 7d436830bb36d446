# What the simulator is asked and what it answers, as data and as text.
add_library(atomlab_sim_report STATIC
  data/exchange.cpp data/facts.cpp data/library_files.cpp data/settings.cpp data/sources.cpp
  report/advice.cpp report/call_advice.cpp report/copy_advice.cpp report/links.cpp report/names.cpp
  report/stream_advice.cpp report/text.cpp report/undefined_advice.cpp report/wording.cpp)
target_link_libraries(atomlab_sim_report PUBLIC atomlab_text PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only>)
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
  add_library(atomlab_sim STATIC runtime/absent.cpp)
  target_link_libraries(atomlab_sim PUBLIC atomlab_sim_report CUDA::cudart_static)
  return()
endif()

# The simulator itself, which needs no CUDA header. What runs once for a program or a finding is
# optimised less than what runs for every instruction.
add_library(atomlab_sim_cold OBJECT
  analysis/declarations.cpp analysis/evidence.cpp analysis/faults.cpp analysis/findings.cpp
  analysis/idioms.cpp analysis/race_cause.cpp analysis/race_report.cpp analysis/trace.cpp
  explore/graph_recorder.cpp
  machine/device_printf.cpp machine/handlers.cpp machine/launch.cpp
  ptx/declaration.cpp ptx/decoder.cpp ptx/flow.cpp ptx/line_table.cpp ptx/lowering.cpp ptx/modifiers.cpp
  ptx/opcodes.cpp ptx/parser.cpp ptx/registers.cpp ptx/symbols.cpp ptx/tokens.cpp ptx/wait_loops.cpp
  races/early_exits.cpp
  session/launch_run.cpp session/reruns.cpp session/running_launch.cpp session/session.cpp
  session/side_run.cpp session/simulator.cpp
  streams/dependency_watch.cpp streams/host_instruction.cpp streams/host_trace.cpp streams/page_guard.cpp
  streams/unset_pages.cpp streams/work_queue.cpp
  undefined/bit_fields.cpp undefined/propagation.cpp)
target_link_libraries(atomlab_sim_cold PRIVATE atomlab_sim_report)
target_compile_options(atomlab_sim_cold PRIVATE -Og)

add_library(atomlab_sim_core STATIC $<TARGET_OBJECTS:atomlab_sim_cold>
  analysis/recent_accesses.cpp
  explore/explore.cpp
  machine/async_copies.cpp machine/atomic_result.cpp machine/barriers.cpp machine/bitwise.cpp
  machine/circling.cpp machine/clusters.cpp machine/control.cpp machine/convert.cpp machine/events.cpp
  machine/floating.cpp machine/floats.cpp machine/hang_monitor.cpp machine/integer.cpp machine/machine.cpp
  machine/memory.cpp machine/memory_model.cpp machine/narrow_floats.cpp machine/special.cpp
  machine/stall_round.cpp machine/video.cpp
  races/clock.cpp races/copies_in_flight.cpp races/detector.cpp races/happens_before.cpp races/history.cpp
  races/mbarrier_use.cpp races/proxy_fences.cpp races/sequences.cpp races/shadow.cpp
  schedule/priorities.cpp schedule/schedule.cpp schedule/turns.cpp
  streams/footprint.cpp streams/page_marks.cpp streams/pending.cpp streams/work_clock.cpp
  undefined/undefined_values.cpp undefined/unwritten_results.cpp undefined/warp_values.cpp
  undefined/written.cpp
  weak/weak_memory.cpp)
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
atomlab_wrap_runtime(${CMAKE_CURRENT_SOURCE_DIR}/runtime/entry_points.hpp ${wrap_options})

# Linking this puts the simulator behind a program's CUDA calls.
add_library(atomlab_sim STATIC
  runtime/copy_calls.cpp runtime/device.cpp runtime/device_calls.cpp runtime/driver_guard.cpp
  runtime/fatbin.cpp runtime/graph_calls.cpp runtime/host_faults.cpp runtime/host_watch.cpp
  runtime/interruption.cpp runtime/kernel_calls.cpp runtime/launch_calls.cpp runtime/managed_calls.cpp
  runtime/memory_calls.cpp runtime/nudger.cpp runtime/overlap_wrappers.cpp runtime/pool_calls.cpp
  runtime/properties.cpp runtime/simulated_call.cpp runtime/special_wrappers.cpp runtime/standalone.cpp
  runtime/status_line.cpp runtime/stream_calls.cpp runtime/streams.cpp runtime/system_calls.cpp
  runtime/wrappers.cpp)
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
