atomlab_tests(html_test sim html_test.cpp)
add_dependencies(html_test atomcheck lessons)
