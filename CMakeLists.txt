cmake_minimum_required(VERSION 3.25)
project(pixelcrypt VERSION 0.1.0 LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
endif()

include(CMakeDependentOption)
option(PIXELCRYPT_CUDA "Build the cuda backend if nvcc is found" ON)
option(PIXELCRYPT_VULKAN "Build the vk backend" ON)
option(PIXELCRYPT_OPENGL "Build the gl backend" ON)
cmake_dependent_option(PIXELCRYPT_APPS "Build the programs and the benchmark" ${PROJECT_IS_TOP_LEVEL}
  "PIXELCRYPT_VULKAN;PIXELCRYPT_OPENGL" OFF)
option(PIXELCRYPT_MODULES "Build the vault's modules for OpenSSL and PKCS#11" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(PIXELCRYPT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL} "PIXELCRYPT_APPS;PIXELCRYPT_MODULES" OFF)
cmake_dependent_option(PIXELCRYPT_SHIELD "Build the memory shield, which is for x86-64" ON
  "PIXELCRYPT_APPS;CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64" OFF)
option(PIXELCRYPT_WERROR "Treat warnings as errors" OFF)
set(PIXELCRYPT_SANITIZERS "" CACHE STRING "For -fsanitize, such as address,undefined")

include(GNUInstallDirs)
include(cmake/Settings.cmake)
include(cmake/Layers.cmake)
include(cmake/Unity.cmake)
include(cmake/Cuda.cmake)
if(PIXELCRYPT_VULKAN OR PIXELCRYPT_OPENGL)
  include(cmake/Shaders.cmake)
endif()

# pip builds only the Python package, and links its libraries into it.
if(SKBUILD)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
  add_compile_definitions(FMT_HEADER_ONLY)
endif()

find_package(fmt REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto SSL)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

foreach(folder base age engine codec cuda gl vk vault/protocol vault/client api)
  add_subdirectory(${folder})
endforeach()
if(SKBUILD)
  add_subdirectory(python)
  pixelcrypt_group_sources(${PROJECT_SOURCE_DIR})
  return()
endif()

find_package(JPEG REQUIRED)
add_subdirectory(frames)
add_subdirectory(vault)

if(PIXELCRYPT_APPS)
  find_package(CLI11 REQUIRED)
  find_package(glfw3 3.3 REQUIRED)
  find_package(nlohmann_json REQUIRED)
  # The benchmark checks its results with the tests' oracles.
  foreach(folder media player apps/common apps/pixelcrypt apps/pixelcrypt-remote apps/pixelcrypt-vault tests/oracles bench examples)
    add_subdirectory(${folder})
  endforeach()
endif()
if(PIXELCRYPT_SHIELD)
  add_subdirectory(shield)
  add_subdirectory(apps/pixelcrypt-shield)
endif()
if(PIXELCRYPT_TESTS)
  enable_testing()
  add_subdirectory(python)
  add_subdirectory(tests)
  add_subdirectory(bench/handshakes)
endif()

pixelcrypt_add_precompiled_headers(pxc_precompiled)
pixelcrypt_reuse_headers(pxc_precompiled pxc_api_objects pxc_app_windows pxc_base pxc_codec pxc_commands pxc_cuda pxc_cursor_blend
  pxc_engine pxc_frames pxc_gl pxc_host_crypto pxc_key_file pxc_link pxc_media pxc_oracles pxc_packing pxc_play pxc_player pxc_vault_algorithms
  pxc_vault_daemon pxc_vault_link pxc_vault_module pxc_vault_program pxc_vault_protocol pxc_vault_software
  pxc_vault_store pxc_video_hardware pxc_video_oracles pxc_vk)
pixelcrypt_reuse_headers(pxc_precompiled pxc_api_engines pxc_age pxc_age_engine pxc_age_host)
pixelcrypt_group_sources(${PROJECT_SOURCE_DIR})

include(cmake/Install.cmake)
if(PROJECT_IS_TOP_LEVEL AND PIXELCRYPT_APPS)
  include(cmake/Packages.cmake)
endif()
