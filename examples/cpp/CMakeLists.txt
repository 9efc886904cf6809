# cmake --install build --prefix PREFIX
# cmake -S examples/cpp -B example -DCMAKE_PREFIX_PATH=PREFIX && cmake --build example
cmake_minimum_required(VERSION 3.25)
project(bayou_example LANGUAGES CXX)

find_package(bayou 0.1 REQUIRED)

add_executable(counters counters.cc)
target_link_libraries(counters PRIVATE bayou::bayou)
