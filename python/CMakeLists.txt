find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(bayou_python NB_DOMAIN bayou NB_SUPPRESS_WARNINGS
                    native/cluster.cc native/interruptible.cc native/module.cc
                    native/started_stream.cc native/streams.cc)
target_link_libraries(bayou_python PRIVATE bayou Threads::Threads)

# The build folder holds an importable package, whose sources are links: edits need no build.
set(package ${PROJECT_BINARY_DIR}/python/bayou)
set_target_properties(bayou_python PROPERTIES
                      OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/bayou bayou/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry ${entries})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/bayou/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
