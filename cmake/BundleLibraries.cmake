# Runs at the end of an installation. It copies the shared libraries that bayou needs from
# LIBRARY_FOLDERS into lib/, under SONAMEs of our own, so that they can share a process with other
# copies. The C and C++ runtimes stay the system's: a process must never have two.

set(root $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})
set(not_bundled "^(ld-linux.*|lib(bayou|c|dl|gcc_s|m|pthread|rt|stdc\\+\\+))\\.so")

function(patch file)
  execute_process(COMMAND ${PATCHELF} ${ARGN} ${file}
                  OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\n]+" lines "${output}")
  set(lines ${lines} PARENT_SCOPE)
endfunction()

function(bundle_for binary search_path)
  patch(${binary} --set-rpath ${search_path})
  patch(${binary} --print-needed)
  list(FILTER lines EXCLUDE REGEX ${not_bundled})
  foreach(name ${lines})
    unset(original)
    find_file(original ${name} PATHS ${LIBRARY_FOLDERS} NO_DEFAULT_PATH NO_CACHE REQUIRED)
    string(REGEX REPLACE "^lib(bayou_)?(.*)" "libbayou_\\2" private ${name})
    file(COPY_FILE ${original} ${root}/lib/${private})
    if(NOT private STREQUAL name)
      patch(${binary} --replace-needed ${name} ${private})
      patch(${root}/lib/${private} --set-soname ${private})
      bundle_for(${root}/lib/${private} $ORIGIN)
    endif()
  endforeach()
endfunction()

bundle_for(${root}/lib/libbayou.so $ORIGIN)
bundle_for(${root}/bin/bayou $ORIGIN/../lib)
file(GLOB modules ${root}/_native.*.so)
foreach(module ${modules})
  bundle_for(${module} $ORIGIN/lib)
endforeach()
