# Someone else's project, with one CUDA test that it wants to run where there is no GPU.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX CUDA)

if(ATOMLAB_URL)
  include(FetchContent)
  FetchContent_Declare(atomlab GIT_REPOSITORY ${ATOMLAB_URL} GIT_TAG ${ATOMLAB_COMMIT})
  FetchContent_MakeAvailable(atomlab)
else()
  find_package(atomlab REQUIRED)
endif()

add_executable(its_test count.cu)
atomlab_simulate(its_test)

# The same, with the kernels in a library.
add_library(its_library STATIC count.cu)
atomlab_simulate(its_library)
file(WRITE ${PROJECT_BINARY_DIR}/empty.cpp "")
add_executable(its_library_test ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(its_library_test its_library)

# A shared library, which one program links and another loads.
add_library(its_shared SHARED library.cu)
atomlab_simulate(its_shared ARCHITECTURE 80)
add_executable(its_shared_test with_library.cu)
atomlab_simulate(its_shared_test)
target_link_libraries(its_shared_test its_shared)
add_executable(its_loader loader.c)
target_link_libraries(its_loader ${CMAKE_DL_LIBS})

# A library that was left out has all the program's CUDA calls.
add_library(its_plain SHARED count.cu)
add_executable(its_plain_test ${PROJECT_BINARY_DIR}/empty.cpp)
atomlab_simulate(its_plain_test)
target_link_libraries(its_plain_test its_plain)

# Separable compilation, and a newer architecture.
add_executable(its_linked_test caller.cu callee.cu)
set_target_properties(its_linked_test PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
atomlab_simulate(its_linked_test ARCHITECTURE 80)

# A neighbour that did not ask for the simulator.
add_library(bystander OBJECT EXCLUDE_FROM_ALL count.cu)

enable_testing()
add_test(NAME right COMMAND its_test)
add_test(NAME racy COMMAND its_test racy)
