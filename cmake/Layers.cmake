# bayou_layer(NAME [USES layer...] [LIBRARIES target...]) makes src/NAME the static library
# bayou_NAME. Its include path holds only itself and the layers that it uses, so an include
# against the layers does not compile.
function(bayou_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "USES;LIBRARIES")
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)

  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${folder} ${view}/${name} SYMBOLIC)

  add_library(bayou_${name} STATIC ${sources})
  target_include_directories(bayou_${name} PUBLIC ${view} ${PROJECT_SOURCE_DIR}/include)
  list(TRANSFORM ARG_USES PREPEND bayou_)
  target_link_libraries(bayou_${name} PUBLIC ${ARG_USES} fmt::fmt PRIVATE ${ARG_LIBRARIES})
endfunction()
