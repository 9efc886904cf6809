find_package(GTest REQUIRED)

# One test program per layer, from the files in the folder of that name.
foreach(layer base store parquet delta sql engine commands)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cc)
  add_executable(${layer}_test ${sources})
  target_compile_options(${layer}_test PRIVATE -O0)
  target_include_directories(${layer}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${layer}_test PRIVATE bayou_${layer} GTest::gtest_main)
  add_test(NAME ${layer} COMMAND ${layer}_test --gtest_brief=1)
endforeach()

# tests/python/clouds runs the store's contract again, on each cloud.
if(BAYOU_CLOUDS)
  target_link_libraries(store_test PRIVATE bayou_cloud)
  set_property(SOURCE store/contract_test.cc PROPERTY COMPILE_DEFINITIONS BAYOU_CLOUDS)
endif()

add_subdirectory(simulation)
