atomlab_tests(exercises_test sim class_test.cpp exercises_test.cpp watch_test.cpp)
add_dependencies(exercises_test exercises)
