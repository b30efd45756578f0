pixelcrypt_add_layer(pxc_player STATIC
  playback.cpp
  audio/audio_feed.cpp audio/audio_queue.cpp
  gl/shared_texture.cpp
  input/cenc_input.cpp input/cenc_keys.cpp input/keys.cpp input/read_ahead.cpp input/sealed_input.cpp
  video/cpu_decoder.cpp video/gpu_decoder.cpp video/jpeg_feed.cpp video/video_feed.cpp)
target_link_libraries(pxc_player PUBLIC pxc_api pxc_key_file pxc_media)

# A test of the player on a software GPU links another video decoder.
add_library(pxc_video_hardware OBJECT video/video_hardware.cpp)
target_link_libraries(pxc_video_hardware PUBLIC pxc_player)
