# Decides whether there is an nvcc that can build our kernels. enable_language(CUDA) would end the build if it cannot.

# Sets `architectures` to those of `wanted` that nvcc knows, oldest first, and `problem` to why it
# cannot be used, or to nothing.
function(pixelcrypt_examine_nvcc wanted architectures problem)
  # scripts/build and pip each install NVIDIA's nvcc for Python, whose programs need driver 580 or later.
  execute_process(COMMAND nvidia-smi --query-gpu=driver_version --format=csv,noheader OUTPUT_VARIABLE driver ERROR_QUIET)
  if(NOT driver MATCHES "^([0-9]+)\\." OR CMAKE_MATCH_1 GREATER_EQUAL 580)
    find_program(CMAKE_CUDA_COMPILER nvcc NO_DEFAULT_PATH PATHS ${PROJECT_SOURCE_DIR}/build/nvcc ${CMAKE_PREFIX_PATH}
      PATH_SUFFIXES nvidia/cu13/bin)
  endif()
  find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin)
  if(NOT CMAKE_CUDA_COMPILER)
    set(${problem} "nvcc was not found" PARENT_SCOPE)
    return()
  endif()

  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE version ERROR_VARIABLE version)
  if(NOT version MATCHES "release ([0-9]+)" OR CMAKE_MATCH_1 LESS 12)
    string(STRIP "${version}" version)
    set(${problem} "${CMAKE_CUDA_COMPILER} is not nvcc 12 or later:\n${version}" PARENT_SCOPE)
    return()
  endif()

  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE listed)
  set(known "")
  foreach(architecture IN LISTS wanted)
    if(listed MATCHES "sm_${architecture}\n")
      list(APPEND known ${architecture})
    endif()
  endforeach()
  # A GPU that is newer than nvcc runs the cipher kernels from an older one's PTX.
  if(NOT known AND PIXELCRYPT_CUDA_ARCHITECTURES STREQUAL native AND wanted GREATER 90 AND listed MATCHES "sm_90\n")
    set(known 90)
  endif()
  if(NOT known)
    set(${problem} "${CMAKE_CUDA_COMPILER} knows none of the architectures ${wanted}" PARENT_SCOPE)
    return()
  endif()
  list(SORT known COMPARE NATURAL)
  set(${architectures} ${known} PARENT_SCOPE)

  # The trial has the flags and the host compiler that CMake will give to nvcc.
  if(DEFINED CMAKE_CUDA_FLAGS)
    separate_arguments(flags UNIX_COMMAND "${CMAKE_CUDA_FLAGS}")
  else()
    separate_arguments(flags UNIX_COMMAND "$ENV{CUDAFLAGS}")
  endif()
  if(NOT "$ENV{CUDAHOSTCXX}" STREQUAL "")
    list(APPEND flags -ccbin=$ENV{CUDAHOSTCXX})
  elseif(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND flags -ccbin=${CMAKE_CUDA_HOST_COMPILER})
  endif()
  list(GET known 0 oldest)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} ${flags} -std=c++20 -arch=sm_${oldest}
      ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/nvcc_trial.cu -o ${CMAKE_CURRENT_BINARY_DIR}/nvcc-trial
    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  set(${problem} "" PARENT_SCOPE)
  if(NOT status EQUAL 0)
    # A host compiler whose headers nvcc cannot read gives pages of errors.
    string(SUBSTRING "${output}" 0 1500 output)
    string(STRIP "${output}" output)
    set(${problem} "${CMAKE_CUDA_COMPILER} cannot build a trial program:\n${output}" PARENT_SCOPE)
  endif()
endfunction()
