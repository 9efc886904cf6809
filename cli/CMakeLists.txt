find_package(CLI11 REQUIRED)
find_library(EDIT_LIBRARY edit REQUIRED)
find_path(EDIT_INCLUDE_DIR histedit.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(bayou_cli ${sources})
set_target_properties(bayou_cli PROPERTIES OUTPUT_NAME bayou)
target_link_libraries(bayou_cli PRIVATE bayou CLI11::CLI11 simdjson::simdjson Threads::Threads
                                        ${EDIT_LIBRARY})
target_include_directories(bayou_cli PRIVATE .)
target_include_directories(bayou_cli SYSTEM PRIVATE ${EDIT_INCLUDE_DIR})
# Argument parsing runs once, and CLI11 is slow to optimise.
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O1)
