# atomlab_simulator is the library, and atomlab::sim the thin layer that puts it behind a program's
# CUDA calls.

set(CMAKE_UNITY_BUILD ${ATOMLAB_UNITY})
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
include_directories(. include ${CMAKE_CURRENT_BINARY_DIR})

include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
atomlab_embed_page(report/html)
atomlab_embed_toolkit_folders()

file(GLOB_RECURSE words CONFIGURE_DEPENDS types/*.cpp report/*.cpp)
list(APPEND words ${PROJECT_SOURCE_DIR}/samples/lesson_for.cpp)
set(word_libraries atomlab_support fmt::fmt-header-only nlohmann_json::nlohmann_json)

if(NOT ATOMLAB_SIM)
  # The harness still reads settings and writes reports, but nothing runs PTX.
  list(FILTER words EXCLUDE REGEX "/(exchange|reporters|status_line)\\.cpp$")
  add_library(atomlab_sim STATIC absent.cpp ${words})
  target_include_directories(atomlab_sim PUBLIC include)
  target_link_libraries(atomlab_sim PUBLIC CUDA::cudart_static atomlab_support PRIVATE ${word_libraries})
  target_compile_options(atomlab_sim PRIVATE ${ATOMLAB_QUICK_TO_COMPILE})
  add_library(atomlab_simulator ALIAS atomlab_sim)
  return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/WrapRuntime.cmake)
set(wrap_options ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/wrap.options)
atomlab_wrap_runtime(${CMAKE_CURRENT_SOURCE_DIR}/cudart/entry_points.hpp ${wrap_options})

# atomlab_part(NAME LEVEL SOURCES...): sources of the library that are optimised alike.
function(atomlab_part name level)
  add_library(${name} OBJECT ${ARGN})
  target_compile_options(${name} PRIVATE ${level})
  target_compile_definitions(${name} PRIVATE __CUDA_API_VERSION_INTERNAL)
  target_link_libraries(${name} PRIVATE ${word_libraries} CUDA::toolkit atomlab_host_libraries)
  set(objects ${objects} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

# A first build optimises fully only what runs for every instruction. That part comes first, since
# the linker keeps the first copy that it meets of an inline function.
file(GLOB_RECURSE hot CONFIGURE_DEPENDS machine/*.cpp schedule/*.cpp checks/*.cpp runs/explore.cpp)
file(GLOB_RECURSE cold CONFIGURE_DEPENDS ptx/*.cpp runs/*.cpp host/*.cpp)
list(REMOVE_ITEM cold ${hot})
file(GLOB once_a_finding checks/*.cpp checks/trace/*.cpp checks/races/race_*.cpp checks/streams/host_trace.cpp)
list(FILTER once_a_finding EXCLUDE REGEX recent_accesses)
list(REMOVE_ITEM hot ${once_a_finding})
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(FILTER cold EXCLUDE REGEX host/instruction)
endif()
file(GLOB calls CONFIGURE_DEPENDS cudart/*.cpp)
atomlab_part(atomlab_hot "-ffp-contract=off;$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>" ${hot})
atomlab_part(atomlab_cold ${ATOMLAB_QUICK_TO_COMPILE} ${cold} ${once_a_finding})
atomlab_part(atomlab_calls ${ATOMLAB_QUICK_TO_COMPILE} ${calls})
atomlab_part(atomlab_words ${ATOMLAB_QUICK_TO_COMPILE} ${words})
set_source_files_properties(machine/floats.cpp PROPERTIES COMPILE_OPTIONS -frounding-math)

add_library(atomlab_simulator SHARED ${objects})
target_include_directories(atomlab_simulator INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(atomlab_simulator PRIVATE "$<BUILD_INTERFACE:atomlab_support;atomlab_host_libraries>")
target_link_options(atomlab_simulator PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-Bsymbolic,--no-undefined)
set_target_properties(atomlab_simulator PROPERTIES EXPORT_NAME simulator INSTALL_RPATH_USE_LINK_PATH ON)

# The same with nothing hidden, for the tests of its parts.
add_library(atomlab_internals STATIC EXCLUDE_FROM_ALL ${objects})
target_include_directories(atomlab_internals INTERFACE . include)
target_link_libraries(atomlab_internals PUBLIC atomlab_support atomlab_host_libraries)

file(GLOB wrappers CONFIGURE_DEPENDS cudart/wrap/*.cpp)
add_library(atomlab_sim STATIC ${wrappers})
target_compile_options(atomlab_sim PRIVATE ${ATOMLAB_QUICK_TO_COMPILE}
                       INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;--no-compress>")
target_compile_definitions(atomlab_sim PRIVATE __CUDA_API_VERSION_INTERNAL)
target_link_libraries(atomlab_sim PUBLIC atomlab_simulator CUDA::cudart_static)
target_link_options(atomlab_sim INTERFACE
  "$<HOST_LINK:$<BUILD_INTERFACE:LINKER:@${wrap_options}>>"
  "$<HOST_LINK:$<INSTALL_INTERFACE:LINKER:@$<INSTALL_PREFIX>/lib/atomlab/wrap.options>>")
set_target_properties(atomlab_sim PROPERTIES EXPORT_NAME sim)
add_library(atomlab::sim ALIAS atomlab_sim)
