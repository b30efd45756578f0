# Debian ships volk as a source file beside its header.
find_file(VOLK_SOURCE volk.c REQUIRED)
add_library(pxc_volk STATIC ${VOLK_SOURCE})
target_compile_options(pxc_volk PRIVATE -w)
target_compile_definitions(pxc_volk PUBLIC VK_NO_PROTOTYPES)
target_link_libraries(pxc_volk PRIVATE ${CMAKE_DL_LIBS})

add_library(pxc_vk STATIC backend.cpp cipher_shaders.cpp ciphers.cpp commands.cpp desktop_decoder.cpp desktop_stages.cpp
  device.cpp driver.cpp jpeg_decoder.cpp jpeg_stages.cpp key_agreement.cpp minimum_limits.cpp picture_reader.cpp pipeline.cpp
  records.cpp resources.cpp sample_loader.cpp sealed_upload.cpp spirv.cpp tasks.cpp tuning.cpp tuning_file.cpp video_colour.cpp
  video_decoder.cpp video_forcing.cpp video_gaps.cpp video_images.cpp video_parameters.cpp video_profile.cpp video_session.cpp)
target_link_libraries(pxc_vk PUBLIC pxc_core pxc_volk)
set_source_files_properties(tuning_file.cpp PROPERTIES COMPILE_DEFINITIONS PIXELCRYPT_VERSION="${PROJECT_VERSION}")
pixelcrypt_add_shaders(pxc_vk cbc_chains chacha_tasks desktop_order desktop_pixels desktop_tiles jpeg_blocks jpeg_colour
  key_setup poly_outcomes slice_data slice_headers video_colour x25519)
pixelcrypt_add_aes_shaders(pxc_vk aes_blocks aes_tasks cbc_serial cenc_runs gcm_outcomes xts_sectors)
