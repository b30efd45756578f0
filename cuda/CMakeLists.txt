# The vault's kernel is tested on the host too, so these need no CUDA.
add_library(pxc_vault_tasks STATIC vault/tables.cpp vault/task.cpp)
target_link_libraries(pxc_vault_tasks PUBLIC pxc_core PRIVATE OpenSSL::Crypto)

set(version "")  # a project that includes this one may have its own
if(PIXELCRYPT_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin)
endif()
if(CMAKE_CUDA_COMPILER AND PIXELCRYPT_CUDA)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE version)
  string(REGEX MATCH "release ([0-9]+)" version "${version}")
endif()
if(NOT version OR CMAKE_MATCH_1 LESS 12)
  if(PIXELCRYPT_CUDA)
    message(NOTICE "Building without the cuda backend and the vault's GPU engine, which need nvcc 12 or later")
  endif()
  add_library(pxc_cuda STATIC not_built.cpp variants.cpp)
  target_link_libraries(pxc_cuda PUBLIC pxc_core)
  return()
endif()

# Keep those that this nvcc knows.
set(PIXELCRYPT_CUDA_ARCHITECTURES "75;80;86;89;90;100;120" CACHE STRING "NVIDIA cards to compile for")
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known)
set(CMAKE_CUDA_ARCHITECTURES "")
foreach(architecture IN LISTS PIXELCRYPT_CUDA_ARCHITECTURES)
  if(known MATCHES "sm_${architecture}\n")
    list(APPEND CMAKE_CUDA_ARCHITECTURES ${architecture}-real)
  else()
    message(NOTICE "This nvcc has no sm_${architecture}, so the cuda backend will not run on such a card")
  endif()
endforeach()

enable_language(CUDA)
find_package(CUDAToolkit REQUIRED GLOBAL)

add_library(pxc_cuda STATIC aes_blocks.cu aes_bulk.cu aes_scatter.cu aes_serial.cu aes_tasks.cu backend.cpp
  bare_transfer.cpp chacha.cu context.cpp key_setup.cu queue.cpp schedule.cpp stopwatch.cpp stopwatch.cu variants.cpp
  vault/engine.cpp vault/resident.cu)
target_link_libraries(pxc_cuda PUBLIC pxc_core CUDA::cudart_static PRIVATE pxc_vault_tasks)

# Local memory is device memory, where no key may lie in the clear.
set(PIXELCRYPT_REGISTERS_ONLY -Xptxas=--warn-on-spills,--warn-on-local-memory-usage,--warning-as-error
  CACHE INTERNAL "")
set_source_files_properties(vault/resident.cu PROPERTIES COMPILE_OPTIONS ${PIXELCRYPT_REGISTERS_ONLY})

# CMake 3.25 does not know nvcc's flag for C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set_target_properties(pxc_cuda PROPERTIES CUDA_STANDARD 20 CUDA_EXTENSIONS OFF)
if(PIXELCRYPT_WERROR)
  target_compile_options(pxc_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()
