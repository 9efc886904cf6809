cmake_minimum_required(VERSION 3.25)
project(bayou VERSION 0.1.0 LANGUAGES CXX)

option(BAYOU_BUNDLE "Install private copies of the shared libraries that bayou needs" OFF)
option(BAYOU_CLOUDS "Support S3, Azure and Google Cloud Storage, which takes Rust" ON)
option(BAYOU_PYTHON "Build the Python module" OFF)
option(BAYOU_TESTS "Build the tests" OFF)
option(BAYOU_FUZZ "Build the fuzzers, with clang and its sanitizers" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# g++ 12 raises the last three on correct uses of std::string and std::optional.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-sign-compare
                    -Wno-restrict -Wno-maybe-uninitialized -Wno-stringop-overread)

if(BAYOU_FUZZ)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Dependencies)
include(Layers)

# Not mold: it keeps the unwind entries of g++'s empty cold sections. They can hide those of the next
# function, so that an exception passing through it aborts the process.
set(CMAKE_LINKER_TYPE BFD)
# A linker with a sysroot does not find the libraries that libbayou needs, which has checked them.
add_link_options(LINKER:--allow-shlib-undefined)

bayou_layer(base LIBRARIES Threads::Threads)
bayou_layer(store USES base)
bayou_layer(parquet USES base store LIBRARIES Snappy::snappy zstd lz4 ZLIB::ZLIB)
# Its inner loops are written to be vectorized, which g++ does only at -O3.
target_compile_options(bayou_parquet PRIVATE $<$<CONFIG:Release>:-O3>)
target_compile_definitions(bayou_parquet PRIVATE BAYOU_VERSION="${PROJECT_VERSION}")
bayou_layer(delta USES base store parquet LIBRARIES simdjson::simdjson roaring::roaring ZLIB::ZLIB)
target_compile_definitions(bayou_delta PRIVATE BAYOU_VERSION="${PROJECT_VERSION}")
bayou_layer(sql USES base)
bayou_layer(engine USES base store parquet LIBRARIES DuckDB::DuckDB simdjson::simdjson pcre2 ZLIB::ZLIB)
bayou_layer(commands USES base store parquet delta sql engine)
set_property(SOURCE src/commands/cluster/messages.cc
             PROPERTY COMPILE_DEFINITIONS BAYOU_VERSION="${PROJECT_VERSION}")
bayou_layer(streaming USES commands)

file(GLOB api_sources CONFIGURE_DEPENDS src/api/*.cc)
add_library(bayou SHARED ${api_sources})
target_include_directories(bayou PRIVATE src PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_definitions(bayou PRIVATE BAYOU_VERSION="${PROJECT_VERSION}")
target_link_libraries(bayou PRIVATE bayou_commands bayou_streaming)
target_link_options(bayou PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)

if(BAYOU_CLOUDS)
  include(CloudShim)
  bayou_layer(cloud USES base store LIBRARIES cloud_shim)
  target_link_libraries(bayou PRIVATE bayou_cloud)
  set_property(SOURCE src/api/session.cc PROPERTY COMPILE_DEFINITIONS BAYOU_CLOUDS)
  # Most of the crates' code is never called.
  target_link_options(bayou PRIVATE LINKER:--gc-sections)
endif()

add_subdirectory(cli)
if(BAYOU_PYTHON)
  add_subdirectory(python)
endif()
include(Install)

if(BAYOU_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

# The linter needs their compile commands too.
if(BAYOU_FUZZ OR CMAKE_EXPORT_COMPILE_COMMANDS)
  add_subdirectory(tests/fuzz)
endif()
