# sources_in(VARIABLE PATTERN... [EXCEPT FILE...])
function(sources_in variable)
  cmake_parse_arguments(PARSE_ARGV 1 asked "" "" EXCEPT)
  file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${asked_UNPARSED_ARGUMENTS})
  list(REMOVE_ITEM files ${asked_EXCEPT} "")
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

# What the simulator is asked and what it answers, as data and as text.
sources_in(report data/*.cpp report/*.cpp EXCEPT report/graph_json.cpp report/json.cpp)
add_library(atomlab_sim_report STATIC ${report})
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
sources_in(cold ptx/*.cpp analysis/*.cpp session/*.cpp streams/*.cpp
  machine/device_printf.cpp machine/handlers.cpp machine/launch.cpp
  explore/graph_recorder.cpp races/early_exits.cpp undefined/propagation.cpp
  EXCEPT analysis/recent_accesses.cpp streams/footprint.cpp streams/page_marks.cpp streams/pending.cpp
         streams/work_clock.cpp)
add_library(atomlab_sim_cold OBJECT ${cold})
target_link_libraries(atomlab_sim_cold PRIVATE atomlab_sim_report)
target_compile_options(atomlab_sim_cold PRIVATE -Og)

sources_in(hot analysis/*.cpp explore/*.cpp machine/*.cpp races/*.cpp schedule/*.cpp streams/*.cpp
  undefined/*.cpp weak/*.cpp EXCEPT ${cold})
add_library(atomlab_sim_core STATIC $<TARGET_OBJECTS:atomlab_sim_cold> ${hot})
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
sources_in(runtime runtime/*.cpp EXCEPT runtime/absent.cpp)
add_library(atomlab_sim STATIC ${runtime})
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
