add_custom_target(lessons)

# atomlab_add_lesson(NN_NAME [ARCHITECTURE 90]): builds NN_NAME/NAME.cu as bin/NAME, and enrols it in
# the tests. The architecture is the simulated one; the lesson must still compile for the default.
# The object file is a target of its own so that the tests link the very same kernels.
function(atomlab_add_lesson folder)
  string(REGEX REPLACE "^[0-9]+_" "" name ${folder})
  add_library(${name}_object OBJECT ${folder}/${name}.cu)
  target_link_libraries(${name}_object PUBLIC atomlab_harness)
  atomlab_keep_host_lines(${name}_object)
  cmake_parse_arguments(PARSE_ARGV 1 asked "" ARCHITECTURE "")
  if(asked_ARCHITECTURE AND ATOMLAB_SIM)
    atomlab_simulate_architecture(${name}_object ${asked_ARCHITECTURE})
  endif()
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${name}_object atomlab_cli)
  add_dependencies(lessons ${name})
  set_property(GLOBAL APPEND PROPERTY ATOMLAB_LESSONS ${name})
endfunction()
