# `cmake --install` and the wheel share one layout, which works wherever it is moved:
#   bin/bayou, include/bayou/, lib/libbayou.so, lib/cmake/bayou/, share/doc/bayou/
# and in the wheel, which is that tree inside the Python package, the native module at its top.

include(CMakePackageConfigHelpers)

set_target_properties(bayou PROPERTIES INSTALL_RPATH $ORIGIN)
set_target_properties(bayou_cli PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
target_compile_features(bayou INTERFACE cxx_std_20)

install(TARGETS bayou EXPORT bayou LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(TARGETS bayou_cli RUNTIME DESTINATION bin)
install(DIRECTORY include/bayou DESTINATION include)

install(EXPORT bayou NAMESPACE bayou:: FILE bayouConfig.cmake DESTINATION lib/cmake/bayou)
write_basic_package_version_file(bayouConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/bayouConfigVersion.cmake DESTINATION lib/cmake/bayou)

if(SKBUILD)
  set_target_properties(bayou_python PROPERTIES INSTALL_RPATH $ORIGIN/lib)
  install(TARGETS bayou_python LIBRARY DESTINATION .)
else()
  install(FILES LICENSE DESTINATION share/doc/bayou)
  install(DIRECTORY licenses DESTINATION share/doc/bayou)
endif()

if(BAYOU_BUNDLE)
  find_program(PATCHELF patchelf REQUIRED)
  cmake_path(GET DuckDB_LIBRARY PARENT_PATH duckdb_folder)
  cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST prefixes)
  list(APPEND prefixes ${CMAKE_PREFIX_PATH})
  list(TRANSFORM prefixes APPEND /lib)
  install(CODE "set(PATCHELF [[${PATCHELF}]])")
  install(CODE "set(LIBRARY_FOLDERS [[${duckdb_folder};${prefixes}]])")
  install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/BundleLibraries.cmake)
endif()
