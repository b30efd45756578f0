pixelcrypt_add_layer(pxc_vk STATIC)
target_link_libraries(pxc_vk PUBLIC pxc_codec)
if(NOT PIXELCRYPT_VULKAN)
  target_sources(pxc_vk PRIVATE not_built.cpp)
  return()
endif()

# Debian ships volk as a source file beside its header.
find_file(VOLK_SOURCE volk.c REQUIRED)
add_library(pxc_volk STATIC ${VOLK_SOURCE})
target_compile_options(pxc_volk PRIVATE -w)
target_compile_definitions(pxc_volk PUBLIC VK_NO_PROTOTYPES)
target_link_libraries(pxc_volk PRIVATE ${CMAKE_DL_LIBS})

target_sources(pxc_vk PRIVATE
  backend.cpp commands.cpp device.cpp driver.cpp minimum_limits.cpp picture_reader.cpp pipeline.cpp pipeline_cache.cpp
  resources.cpp sealed_upload.cpp shared_device.cpp spirv.cpp
  cipher/ciphers.cpp cipher/key_agreement.cpp cipher/records.cpp cipher/shaders.cpp
  cipher/tasks.cpp cipher/tuning.cpp cipher/tuning_file.cpp desktop/decoder.cpp desktop/small_update.cpp desktop/stages.cpp
  jpeg/decoder.cpp jpeg/stages.cpp video/colour.cpp video/decoder.cpp video/forcing.cpp video/images.cpp
  video/profile.cpp video/sample_loader.cpp video/session.cpp video/decode_queue.cpp
  video/h264/decoder.cpp video/h264/gaps.cpp video/h264/parameters.cpp video/h264/profile.cpp video/h264/slice_parser.cpp
  video/h265/decoder.cpp video/h265/parameters.cpp video/h265/profile.cpp video/h265/slice_parser.cpp)
target_sources(pxc_vk PRIVATE display/compositor.cpp display/gamut.cpp display/scaler.cpp)
target_link_libraries(pxc_vk PUBLIC pxc_volk)
target_compile_definitions(pxc_vk PRIVATE PIXELCRYPT_VERSION="${PROJECT_VERSION}")
pixelcrypt_add_shaders(pxc_vk cipher cbc_chains chacha_tasks hmac key_setup poly_outcomes x25519)
pixelcrypt_add_shaders(pxc_vk desktop desktop_order desktop_pixels desktop_tiles small_update)
pixelcrypt_add_shaders(pxc_vk display overlay_blend scale_bilinear scale_first scale_second)
pixelcrypt_add_shaders(pxc_vk jpeg jpeg_blocks jpeg_colour)
pixelcrypt_add_shaders(pxc_vk video h265_slice_data h265_slice_header nal_units slice_data slice_headers video_colour)
pixelcrypt_add_aes_shaders(pxc_vk cipher aes_blocks aes_tasks cbc_serial gcm_outcomes xts_sectors)
pixelcrypt_add_aes_shaders(pxc_vk video cenc_runs)
