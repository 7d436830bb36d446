add_subdirectory(atomics)
if(ATOMLAB_SIM)
  add_subdirectory(simulator)
endif()
