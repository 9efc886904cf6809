# Defines the target cloud_shim: the Rust crate in src/cloud/shim, as a static library. The build
# runs this same file as a script. It takes the library from $BAYOU_CLOUD_SHIM, or else runs cargo.

if(CMAKE_SCRIPT_MODE_FILE)
  set(built $ENV{BAYOU_CLOUD_SHIM})
  if(NOT built)
    execute_process(COMMAND cargo build --release --locked --manifest-path ${CRATE}/Cargo.toml
                            --target-dir ${CMAKE_BINARY_DIR}/cargo
                    COMMAND_ERROR_IS_FATAL ANY)
    set(built ${CMAKE_BINARY_DIR}/cargo/release/libbayou_cloud_shim.a)
  endif()
  file(COPY_FILE ${built} ${LIBRARY})
  return()
endif()

set(shim_folder ${PROJECT_SOURCE_DIR}/src/cloud/shim)
set(shim_library ${PROJECT_BINARY_DIR}/libbayou_cloud_shim.a)
file(GLOB shim_sources CONFIGURE_DEPENDS ${shim_folder}/Cargo.* ${shim_folder}/src/*.rs)
add_custom_command(OUTPUT ${shim_library}
                   COMMAND ${CMAKE_COMMAND} -DCRATE=${shim_folder} -DLIBRARY=${shim_library}
                           -P ${CMAKE_CURRENT_LIST_FILE}
                   DEPENDS ${shim_sources} VERBATIM)
add_custom_target(cloud_shim_library DEPENDS ${shim_library})

add_library(cloud_shim STATIC IMPORTED)
set_target_properties(cloud_shim PROPERTIES IMPORTED_LOCATION ${shim_library})
target_link_libraries(cloud_shim INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(cloud_shim cloud_shim_library)
