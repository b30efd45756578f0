add_test_program(
  core_dump_test.cpp loss_test.cpp names_test.cpp newer_test.cpp wayland_test.cpp pixelcrypt/audio_feed_test.cpp
  pixelcrypt/audio_queue_test.cpp pixelcrypt/cenc_test.cpp pixelcrypt/command_test.cpp pixelcrypt/descriptor_test.cpp
  pixelcrypt/fallback_test.cpp pixelcrypt/fault_test.cpp pixelcrypt/key_form_test.cpp pixelcrypt/memory_test.cpp
  pixelcrypt/network_test.cpp pixelcrypt/permission_test.cpp pixelcrypt/player_test.cpp pixelcrypt/recording_test.cpp
  pixelcrypt/salvage_test.cpp pixelcrypt/stored_test.cpp pixelcrypt/tamper_test.cpp pixelcrypt/video_scan_test.cpp
  pixelcrypt/video_test.cpp pixelcrypt/window_test.cpp pixelcrypt-remote/access_test.cpp pixelcrypt-remote/remote.cpp
  pixelcrypt-remote/scan_test.cpp pixelcrypt-remote/traffic_test.cpp pixelcrypt-remote/viewer_test.cpp)
target_link_libraries(apps-tests PRIVATE
  pxc_commands pxc_link pxc_test_compositor pxc_test_faults pxc_test_vault pxc_test_video pxc_video_hardware)

add_suites(core_dump names ON cpu)
add_suites(names:devices ON gl)
add_suites(loss newer wayland ON vk)

add_suites(pixelcrypt/command:cipher ON cpu vk cuda)
add_suites(pixelcrypt/command:block-modes ON cpu vk cuda gl/shader gl/fixed)
add_suites(pixelcrypt/command:no-host-cipher ON vk cuda)
add_suites(pixelcrypt/audio_queue pixelcrypt/command pixelcrypt/memory:control pixelcrypt/permission:monitors
  pixelcrypt/recording ON cpu)
add_suites(pixelcrypt/fallback pixelcrypt/fallback:mesa ON gl)
add_suites(pixelcrypt/audio_feed pixelcrypt/cenc pixelcrypt/descriptor pixelcrypt/key_form pixelcrypt/memory
  pixelcrypt/memory:software pixelcrypt/network pixelcrypt/network:stalls pixelcrypt/permission pixelcrypt/player:no-status
  pixelcrypt/salvage pixelcrypt/stored pixelcrypt/tamper pixelcrypt/video pixelcrypt/video_scan:bitstream ON vk)
add_suites(pixelcrypt/fault:cipher pixelcrypt/fault:play pixelcrypt/fault:unpack pixelcrypt/fault:video ON vk)
add_suites(pixelcrypt/video_scan:bitstream ON vk AS other-memory ENV PIXELCRYPT_VK_VIDEO=other-memory)
# It keeps time.
add_suites(pixelcrypt/window ON vk SERIAL)
# The validation layer would add to what it measures.
add_suites(pixelcrypt/memory:peak ON vk ENV VK_INSTANCE_LAYERS=)

# Each of these runs on a video decoder, if there is one, and with libavcodec in its place.
add_suites(pixelcrypt/player pixelcrypt/video_scan pixelcrypt/window:h264 ON vk)
add_suites(pixelcrypt/player pixelcrypt/video_scan pixelcrypt/window:h264 ON vk AS stand-in
  ENV PIXELCRYPT_TEST_DECODER=stand-in)
add_suites(pixelcrypt/player pixelcrypt/window:h264 ON vk AS cpu ENV PIXELCRYPT_TEST_DECODER=cpu)

add_suites(pixelcrypt-remote/access pixelcrypt-remote/access:strangers pixelcrypt-remote/scan pixelcrypt-remote/scan:software
  pixelcrypt-remote/traffic pixelcrypt-remote/viewer ON vk)
