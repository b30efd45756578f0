# Common Encryption and H.264.

add_library(pxc_stand_in STATIC video/stand_in_decoder.cpp)
target_link_libraries(pxc_stand_in PUBLIC pxc_h264_reference)
add_executable(stand-in-player video/stand_in_player.cpp)
target_link_libraries(stand-in-player PRIVATE pxc_main pxc_stand_in)

target_sources(program-tests PRIVATE
  programs/audio_feed_test.cpp programs/permission_test.cpp video/slice_data_test.cpp
  video/cenc_test.cpp video/clips.cpp video/decoding_test.cpp video/h264_test.cpp video/loader_test.cpp
  video/mp4_test.cpp video/parser_drills.cpp video/player_test.cpp video/scan_test.cpp video/synthetic_stream.cpp)
target_link_libraries(program-tests PRIVATE pxc_app_windows pxc_inputs pxc_stand_in)
add_dependencies(program-tests stand-in-player)

add_suite(program-tests h264,mp4 cpu)
add_suite(program-tests monitors cpu)
add_suite(program-tests slice-data cpu)
foreach(suite audio-feed no-status permission slice-data-shader)
  add_suite(program-tests ${suite} vk)
endforeach()
add_suite(program-tests cenc vk)
add_suite(program-tests video-shaders vk/bitsliced vk/lane-tables)

# Each of these runs on a video decoder, if there is one, and with libavcodec in its place.
foreach(suite h264-decoding h264-player h264-scan h264-window)
  add_suite(program-tests ${suite} vk)
  add_suite(program-tests ${suite}+stand-in vk)
  set_property(TEST ${suite}+stand-in.vk APPEND PROPERTY ENVIRONMENT PIXELCRYPT_TEST_DECODER=stand-in)
endforeach()
foreach(suite h264-player h264-window)
  add_suite(program-tests ${suite}+cpu vk)
  set_property(TEST ${suite}+cpu.vk APPEND PROPERTY ENVIRONMENT PIXELCRYPT_TEST_DECODER=cpu)
endforeach()
foreach(suite bitstream-scan footage video-bench)
  add_suite(program-tests ${suite} vk)
endforeach()
# Capped, the video queue is taken not to copy.
add_suite(program-tests h264-decoding+capped vk)
set_property(TEST h264-decoding+capped.vk APPEND PROPERTY ENVIRONMENT PIXELCRYPT_VK_LIMITS=minimum)

# What the programs do with hostile names, later releases and lost windows or devices.
target_sources(program-tests PRIVATE programs/loss_test.cpp programs/names_test.cpp programs/newer_test.cpp)
target_link_libraries(program-tests PRIVATE pxc_link)
add_dependencies(program-tests fault-layer pixelcrypt-remote)
add_suite(program-tests names cpu)
add_suite(program-tests device-names gl)
add_suite(program-tests newer vk)
add_suite(program-tests window-loss vk)
