add_executable(bayou_bench engines/bayou_cpp.cc ${PROJECT_SOURCE_DIR}/cli/text_rows.cc)
target_include_directories(bayou_bench PRIVATE ${PROJECT_SOURCE_DIR}/cli)
target_link_libraries(bayou_bench PRIVATE bayou)
