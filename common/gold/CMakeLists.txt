add_library(atomlab_gold STATIC append.cpp outcome.cpp serial_order.cpp)
target_include_directories(atomlab_gold PUBLIC ${PROJECT_SOURCE_DIR}/common)
target_link_libraries(atomlab_gold PRIVATE fmt::fmt-header-only)
