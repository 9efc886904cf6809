find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(roaring REQUIRED)
find_package(Snappy REQUIRED)
set(ZLIB_USE_STATIC_LIBS ON)
find_package(ZLIB REQUIRED)
find_package(DuckDB REQUIRED)

# Defines an imported target for a library that has no usable CMake package.
function(bayou_find_library target header)
  find_path(${target}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${target}_LIBRARY NAMES ${ARGN} REQUIRED)
  add_library(${target} UNKNOWN IMPORTED)
  set_target_properties(${target} PROPERTIES
    IMPORTED_LOCATION ${${target}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${target}_INCLUDE_DIR})
endfunction()

bayou_find_library(lz4 lz4.h liblz4.a lz4)
bayou_find_library(zstd zstd.h libzstd.a zstd)
bayou_find_library(pcre2 pcre2.h pcre2-8)
