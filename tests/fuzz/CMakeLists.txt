# LAYER_fuzzer.cc is a libFuzzer program over that layer. `./dev fuzz LAYER` builds and runs it.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzzer.cc)
foreach(source ${sources})
  string(REPLACE _fuzzer.cc "" layer ${source})
  add_executable(${layer}_fuzzer EXCLUDE_FROM_ALL ${source})
  target_include_directories(${layer}_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${layer}_fuzzer PRIVATE bayou_${layer})
  target_link_options(${layer}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()
