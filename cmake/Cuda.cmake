# Turns on CUDA if there is an nvcc that works, and sets `has_cuda`.

set(PIXELCRYPT_CUDA_ARCHITECTURES native CACHE STRING "NVIDIA GPUs to compile for: native, all, or a list such as 86;90")
set(has_cuda OFF)
if(NOT PIXELCRYPT_CUDA)
  return()
endif()

set(wanted_architectures ${PIXELCRYPT_CUDA_ARCHITECTURES})
if(wanted_architectures STREQUAL all)
  set(wanted_architectures 75 80 86 89 90 100 120)
elseif(wanted_architectures STREQUAL native)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    RESULT_VARIABLE status OUTPUT_VARIABLE capabilities ERROR_QUIET)
  string(REPLACE . "" capabilities "${capabilities}")
  string(REGEX MATCHALL "[0-9]+" wanted_architectures "${capabilities}")
  list(REMOVE_DUPLICATES wanted_architectures)
  if(NOT status EQUAL 0 OR NOT wanted_architectures)
    message(STATUS "No NVIDIA GPU answers, so CUDA is compiled for sm_90")
    set(wanted_architectures 90)
  endif()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Nvcc.cmake)
pixelcrypt_examine_nvcc("${wanted_architectures}" architectures problem)
if(problem)
  message(NOTICE "Building without the cuda backend and the vault's GPU engine, because ${problem}")
  return()
endif()
foreach(architecture IN LISTS wanted_architectures)
  if(NOT architecture IN_LIST architectures)
    message(NOTICE "This nvcc has no sm_${architecture}, so the vault's GPU engine will not run on such a GPU")
  endif()
endforeach()

list(TRANSFORM architectures APPEND -real OUTPUT_VARIABLE machine_code)
# The oldest architecture gets PTX too, which the driver can compile for every later GPU.
list(TRANSFORM machine_code REPLACE -real "" AT 0 OUTPUT_VARIABLE CMAKE_CUDA_ARCHITECTURES)
enable_language(CUDA)
# FindCUDAToolkit would pass over the runtime of NVIDIA's Python packages, and take another toolkit's.
find_library(cudart cudart_static HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} NO_CACHE REQUIRED)
add_library(pxc_cudart INTERFACE)
target_include_directories(pxc_cudart SYSTEM INTERFACE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_link_libraries(pxc_cudart INTERFACE ${cudart} Threads::Threads ${CMAKE_DL_LIBS} rt)
set(has_cuda ON)

# CMake 3.25 does not know nvcc's flag for C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)
if(PIXELCRYPT_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()
