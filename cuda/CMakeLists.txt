# The vault's kernel is tested on the host too, so these need no CUDA.
add_library(pxc_vault_tasks STATIC vault/tables.cpp vault/task.cpp)
target_link_libraries(pxc_vault_tasks PUBLIC pxc_core PRIVATE OpenSSL::Crypto)

set(PIXELCRYPT_CUDA_ARCHITECTURES "75;80;86;89;90;100;120" CACHE STRING "NVIDIA GPUs to compile for")
set(problem "")  # a project that includes this one may have its own
if(PIXELCRYPT_CUDA)
  include(${PROJECT_SOURCE_DIR}/cmake/Nvcc.cmake)
  pixelcrypt_examine_nvcc(architectures problem)
endif()
if(problem)
  message(NOTICE "Building without the cuda backend and the vault's GPU engine, because ${problem}")
endif()
if(problem OR NOT PIXELCRYPT_CUDA)
  unset(PIXELCRYPT_REGISTERS_ONLY CACHE)
  add_library(pxc_cuda STATIC not_built.cpp variants.cpp)
  target_link_libraries(pxc_cuda PUBLIC pxc_core)
  return()
endif()

foreach(architecture IN LISTS PIXELCRYPT_CUDA_ARCHITECTURES)
  if(NOT architecture IN_LIST architectures)
    message(NOTICE "This nvcc has no sm_${architecture}, so the vault's GPU engine will not run on such a GPU")
  endif()
endforeach()
list(TRANSFORM architectures APPEND -real OUTPUT_VARIABLE machine_code)
set(CMAKE_CUDA_ARCHITECTURES ${machine_code})

enable_language(CUDA)
find_package(CUDAToolkit REQUIRED GLOBAL)

# Local memory is device memory, where no key may lie in the clear. The driver's compiler would make no such check,
# so this kernel has no PTX.
add_library(pxc_cuda_resident OBJECT vault/resident.cu)
set(PIXELCRYPT_REGISTERS_ONLY -Xptxas=--warn-on-spills,--warn-on-local-memory-usage,--warning-as-error
  CACHE INTERNAL "")
target_compile_options(pxc_cuda_resident PRIVATE ${PIXELCRYPT_REGISTERS_ONLY})

add_library(pxc_cuda STATIC aes_blocks.cu aes_bulk.cu aes_scatter.cu aes_serial.cu aes_tasks.cu backend.cpp
  bare_transfer.cpp chacha.cu context.cpp key_setup.cu queue.cpp schedule.cpp stopwatch.cpp stopwatch.cu variants.cpp
  vault/engine.cpp $<TARGET_OBJECTS:pxc_cuda_resident>)
target_link_libraries(pxc_cuda PUBLIC pxc_core CUDA::cudart_static PRIVATE pxc_vault_tasks)
# The oldest architecture gets PTX too, which the driver can compile for every later GPU.
list(TRANSFORM machine_code REPLACE -real "" AT 0 OUTPUT_VARIABLE with_ptx)
set_target_properties(pxc_cuda PROPERTIES CUDA_ARCHITECTURES "${with_ptx}")

# CMake 3.25 does not know nvcc's flag for C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
foreach(target pxc_cuda pxc_cuda_resident)
  set_target_properties(${target} PROPERTIES CUDA_STANDARD 20 CUDA_EXTENSIONS OFF)
  if(PIXELCRYPT_WERROR)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
  endif()
endforeach()
