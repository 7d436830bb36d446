atomlab_tests(html_test sim html_test.cpp)
target_link_libraries(html_test PRIVATE atomlab_documents)
add_dependencies(html_test atomcheck lessons)
