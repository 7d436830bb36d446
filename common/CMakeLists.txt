set(CMAKE_UNITY_BUILD ${ATOMLAB_UNITY})

add_subdirectory(support)
add_subdirectory(atomics)
add_subdirectory(gold)
add_subdirectory(harness)
