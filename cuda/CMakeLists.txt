pixelcrypt_add_layer(pxc_cuda STATIC variants.cpp)
target_link_libraries(pxc_cuda PUBLIC pxc_engine)
if(NOT has_cuda)
  target_sources(pxc_cuda PRIVATE not_built.cpp)
  return()
endif()

target_sources(pxc_cuda PRIVATE
  backend.cpp chunk_slot.cpp context.cpp queue.cpp schedule.cpp aes_blocks.cu aes_bulk.cu aes_scatter.cu aes_serial.cu aes_tasks.cu
  chacha.cu chunks.cu key_agreement.cu key_setup.cu)
target_link_libraries(pxc_cuda PUBLIC pxc_cudart)
