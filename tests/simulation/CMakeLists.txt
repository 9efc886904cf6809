file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(simulation ${sources})
target_compile_options(simulation PRIVATE -O1)
target_include_directories(simulation PRIVATE ..)
target_link_libraries(simulation PRIVATE bayou_commands GTest::gtest_main)
# scheduler.cc takes over sleeping and random bytes.
target_link_options(simulation PRIVATE LINKER:--wrap=nanosleep LINKER:--wrap=getrandom)
add_test(NAME simulation COMMAND simulation --gtest_brief=1)
