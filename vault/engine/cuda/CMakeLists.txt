# The kernel is tested on the host too, so these need no CUDA.
add_library(pxc_vault_tasks STATIC tables.cpp task.cpp)
target_link_libraries(pxc_vault_tasks PUBLIC pxc_vault_engine PRIVATE OpenSSL::Crypto)
pixelcrypt_use_headers(pxc_vault_tasks pxc_age)
pixelcrypt_use_headers(pxc_vault_tasks pxc_engine)

add_library(pxc_vault_cuda STATIC)
target_link_libraries(pxc_vault_cuda PUBLIC pxc_vault_tasks)
pixelcrypt_use_headers(pxc_vault_cuda pxc_cuda)
if(NOT has_cuda)
  unset(PIXELCRYPT_REGISTERS_ONLY CACHE)
  target_sources(pxc_vault_cuda PRIVATE not_built.cpp)
  return()
endif()

target_sources(pxc_vault_cuda PRIVATE engine.cpp kernel.cu)
target_link_libraries(pxc_vault_cuda PUBLIC pxc_cudart)
# Local memory is device memory, where no key may lie in the clear. The driver's compiler would make no such check,
# so this kernel has no PTX.
set(PIXELCRYPT_REGISTERS_ONLY -Xptxas=--warn-on-spills,--warn-on-local-memory-usage,--warning-as-error
  CACHE INTERNAL "")
target_compile_options(pxc_vault_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${PIXELCRYPT_REGISTERS_ONLY}>")
set_target_properties(pxc_vault_cuda PROPERTIES CUDA_ARCHITECTURES "${machine_code}")
