set(CMAKE_CXX_STANDARD 20)
# As a flag, because CMake before 3.25.2 does not know that nvcc has C++20.
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/atomlab)  # where atomcheck looks
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY})
# The build folder is laid out as an installation is. A run path that CMake had to rewrite later would
# be padded with empty entries, which mean the current folder.
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib/atomlab)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# Designated initialisers leave fields at their defaults on purpose.
set(warnings -Wall -Wextra -Wno-missing-field-initializers)
list(JOIN warnings "," nvcc_warnings)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wshadow>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${nvcc_warnings};-lineinfo>"
  "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O2>")

if(ATOMLAB_SANITIZE)
  # UBSan traps, and ASan then names the line. Its own messages would be half of every executable.
  set(sanitizers -fsanitize=address -fsanitize=undefined -fsanitize-undefined-trap-on-error)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitizers};-O1;-g1;-Wno-maybe-uninitialized>")
  add_link_options(${sanitizers})
endif()

# For code whose speed matters little. It compiles as quickly as with -O0, to a third of the size.
set(ATOMLAB_QUICK_TO_COMPILE $<$<COMPILE_LANGUAGE:CXX>:-Og>)
