# Debian ships volk as a source file beside its header.
find_file(VOLK_SOURCE volk.c REQUIRED)
add_library(pxc_volk STATIC ${VOLK_SOURCE})
target_compile_options(pxc_volk PRIVATE -w)
target_compile_definitions(pxc_volk PUBLIC VK_NO_PROTOTYPES)
target_link_libraries(pxc_volk PRIVATE ${CMAKE_DL_LIBS})

add_library(pxc_vk STATIC backend.cpp ciphers.cpp commands.cpp device.cpp jpeg_decoder.cpp picture_reader.cpp
  pipeline.cpp resources.cpp tasks.cpp tuning.cpp)
target_link_libraries(pxc_vk PUBLIC pxc_core pxc_volk)
pixelcrypt_add_shaders(pxc_vk aes_blocks aes_tasks cbc_chains cbc_serial chacha_tasks gcm_outcomes jpeg_blocks
  jpeg_colour key_setup poly_outcomes xts_sectors)
