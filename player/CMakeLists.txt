pkg_check_modules(LIBASS REQUIRED IMPORTED_TARGET libass>=0.17)

# The project's own programs link this, so that they share one copy of the private libraries with it.
pixelcrypt_add_layer(pxc_player STATIC
  c_api.cpp catalogue.cpp playback.cpp screen.cpp session.cpp source.cpp track_feed.cpp
  audio/audio_buffer.cpp audio/audio_queue.cpp
  gl/shared_texture.cpp
  input/cenc_input.cpp input/cenc_keys.cpp input/keys.cpp input/read_ahead.cpp input/sealed_input.cpp
  text/ass_text.cpp text/blend.cpp text/caption.cpp text/subtitles.cpp text/text_renderer.cpp
  timing/pacer.cpp timing/timed_pacer.cpp timing/untimed_pacer.cpp
  video/cpu_decoder.cpp video/gpu_decoder.cpp video/jpeg_feed.cpp video/video_feed.cpp
  writer/c_api.cpp writer/writer.cpp)
target_link_libraries(pxc_player PUBLIC pxc_api pxc_key_file pxc_media PkgConfig::LIBASS)

# A test of the player on a software GPU links another video decoder.
add_library(pxc_video_hardware OBJECT video/video_hardware.cpp)
target_link_libraries(pxc_video_hardware PUBLIC pxc_player)

add_library(pixelcrypt-player SHARED $<TARGET_OBJECTS:pxc_player>)
add_library(pixelcrypt::player ALIAS pixelcrypt-player)
target_link_libraries(pixelcrypt-player PRIVATE pxc_video_hardware)
target_include_directories(pixelcrypt-player INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(pixelcrypt-player PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,defs)
set_target_properties(pixelcrypt-player PROPERTIES
  EXPORT_NAME player VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
