find_package(doctest REQUIRED)

set(PIXELCRYPT_VECTORS_FOLDER ${PROJECT_SOURCE_DIR}/../shared/vectors CACHE PATH
  "Holds NIST's files in nist/, age's test kit in age/, and sframe/test-vectors.json; their suites are skipped without them")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
# Tests run once, so compiling them well would cost more than it saves.
if(NOT PIXELCRYPT_SANITIZERS)
  add_compile_options(-O0)
endif()
# Programs and libraries can then share their precompiled headers.
add_compile_options(-fPIC)
pixelcrypt_add_precompiled_headers(pxc_test_precompiled <random> <regex> <doctest/doctest.h> <nlohmann/json.hpp>)

# It holds no code, and lets tests include each other's headers.
add_library(pxc_test_headers INTERFACE)
pixelcrypt_own_folder(pxc_test_headers)

include(suites.cmake)
foreach(folder support helpers fuzz base age engine codec cuda gl vk frames api media player vault apps bench cmake package python)
  add_subdirectory(${folder})
endforeach()
if(PIXELCRYPT_SHIELD)
  add_subdirectory(shield)
endif()
pixelcrypt_reuse_headers(pxc_test_precompiled pxc_test_compositor pxc_test_faults pxc_test_servers pxc_test_shield
  pxc_test_vault pxc_test_video)
