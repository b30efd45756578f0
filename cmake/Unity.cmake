# Most of a compiler's time goes on the same few headers, so those are precompiled, and each target compiles each of its
# folders as one file. Private names must therefore differ within a folder. -DCMAKE_UNITY_BUILD=OFF turns both off.

if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
if(CMAKE_UNITY_BUILD)
  # SDL asks for this, and a precompiled header serves only files that agree with it.
  add_compile_definitions(_REENTRANT)
  # GCC takes an included source file for a header.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endif()

# Call this once the targets in and below the directory have all their sources.
function(pixelcrypt_group_sources directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "[.]cpp$")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory})
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
      # Xlib's macros would spoil the files that follow.
      file(STRINGS ${source} xlib REGEX "^#include <X11/(X|extensions)")
      if(NOT xlib)
        set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
      endif()
    endforeach()
  endforeach()
  get_directory_property(subdirectories DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    pixelcrypt_group_sources(${subdirectory})
  endforeach()
endfunction()

# Makes a target that precompiles the standard library, fmt and any further headers, with the current folder's options.
function(pixelcrypt_add_precompiled_headers name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/empty.cpp CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/generated/empty.cpp)
  target_link_libraries(${name} PRIVATE fmt::fmt)
  target_precompile_headers(${name} PRIVATE <algorithm> <array> <atomic> <chrono> <deque> <filesystem> <functional> <map>
    <memory> <mutex> <optional> <set> <span> <thread> <vector> <fmt/format.h> ${ARGN})
endfunction()

# The targets must have the options of the one that precompiled the headers.
function(pixelcrypt_reuse_headers from)
  foreach(target IN LISTS ARGN)
    if(CMAKE_UNITY_BUILD AND TARGET ${target})
      target_precompile_headers(${target} REUSE_FROM ${from})
    endif()
  endforeach()
endfunction()
