atomlab_tests(cases_test sim cases_test.cpp model_test.cpp sweep_test.cpp)
add_dependencies(cases_test atomcheck)
