# Finds DuckDB 2.0.0 under DuckDB_ROOT: its library in lib/, and its source tree's headers in
# source/. We use its internal C++ interfaces, so the version must be exactly this one.

find_library(DuckDB_LIBRARY NAMES bayou_duckdb duckdb)
find_path(DuckDB_SOURCE_DIR src/include/duckdb.hpp PATH_SUFFIXES source)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(DuckDB REQUIRED_VARS DuckDB_LIBRARY DuckDB_SOURCE_DIR)

if(DuckDB_FOUND AND NOT TARGET DuckDB::DuckDB)
  add_library(DuckDB::DuckDB SHARED IMPORTED)
  set_target_properties(DuckDB::DuckDB PROPERTIES IMPORTED_LOCATION ${DuckDB_LIBRARY})
  foreach(folder src/include third_party/concurrentqueue
                 third_party/fmt/include third_party/re2 third_party/utf8proc/include)
    target_include_directories(DuckDB::DuckDB INTERFACE ${DuckDB_SOURCE_DIR}/${folder})
  endforeach()
endif()
