add_test_program(
  core_dump_test.cpp loss_test.cpp names_test.cpp newer_test.cpp wayland_test.cpp
  pixelcrypt/cenc_test.cpp pixelcrypt/command_test.cpp pixelcrypt/descriptor_test.cpp
  pixelcrypt/fallback_test.cpp pixelcrypt/fault_test.cpp pixelcrypt/key_form_test.cpp pixelcrypt/memory_test.cpp
  pixelcrypt/network_test.cpp pixelcrypt/permission_test.cpp pixelcrypt/player_test.cpp pixelcrypt/recording_test.cpp
  pixelcrypt/salvage_test.cpp pixelcrypt/stored_test.cpp pixelcrypt/tamper_test.cpp pixelcrypt/video_scan_test.cpp
  pixelcrypt/video_test.cpp pixelcrypt/window_test.cpp pixelcrypt-remote/access_test.cpp pixelcrypt-remote/remote.cpp
  pixelcrypt-remote/scan_test.cpp pixelcrypt-remote/traffic_test.cpp pixelcrypt-remote/viewer_test.cpp)
target_sources(apps-tests PRIVATE pixelcrypt/age_test.cpp pixelcrypt/manifest_test.cpp pixelcrypt/mp4_copy_test.cpp
  pixelcrypt/share_test.cpp pixelcrypt/vault_identity_test.cpp pixelcrypt-remote/sharing_test.cpp
  pixelcrypt-remote/audio_test.cpp pixelcrypt-remote/display_probe.cpp pixelcrypt-remote/flow_test.cpp
  pixelcrypt-remote/login_test.cpp pixelcrypt-remote/pace_test.cpp pixelcrypt-remote/shaped_link.cpp)
target_link_libraries(apps-tests PRIVATE
  pxc_commands pxc_fuzz_harnesses pxc_link pxc_test_compositor pxc_test_faults pxc_test_vault pxc_test_video pxc_video_hardware
  PkgConfig::XLIB)

add_suites(core_dump names ON cpu)
add_suites(pixelcrypt/age pixelcrypt/age:interop pixelcrypt/age:scan ON cpu)
add_suites(pixelcrypt/manifest ON cpu COST 30 SLOW_CASES "a segment that fails*,a live stream is*")
add_suites(pixelcrypt/mp4_copy ON cpu COST 20)
add_suites(pixelcrypt/age:terminal ON cpu COST 10)
add_suites(pixelcrypt/share pixelcrypt/memory:recipient-control ON cpu)
add_suites(pixelcrypt/share:play pixelcrypt/memory:recipient ON vk)
# The backend names the vault's engine, which must leave the GPU to its clients.
add_suites(pixelcrypt/memory:vault pixelcrypt/vault_identity ON cpu cuda ENV PIXELCRYPT_TEST_GPU=shared)
add_suites(names:devices ON gl)
# NVIDIA's driver makes no swapchain on Xvfb.
set(needs_swapchain PROPERTIES SKIP_REGULAR_EXPRESSION "could not draw on this display: error -13")
add_suites(loss ON vk COST 25 ${needs_swapchain})
add_suites(newer wayland ON vk COST 25)

add_suites(pixelcrypt/command:cipher ON cpu vk cuda)
add_suites(pixelcrypt/command:block-modes ON cpu cuda gl/shader)
add_suites(pixelcrypt/command:block-modes ON vk gl/fixed SLOW)
add_suites(pixelcrypt/command:no-host-cipher ON vk cuda)
add_suites(pixelcrypt/command pixelcrypt/memory:control pixelcrypt/permission:monitors
  pixelcrypt/recording ON cpu)
add_suites(pixelcrypt/fallback ON gl)
add_suites(pixelcrypt/fallback:mesa ON gl SLOW)
add_suites(pixelcrypt/descriptor pixelcrypt/key_form pixelcrypt/memory pixelcrypt/network
  pixelcrypt/stored pixelcrypt/video_scan:bitstream ON vk)
add_suites(pixelcrypt/memory:software pixelcrypt/network:stalls pixelcrypt/permission pixelcrypt/player:no-status
  pixelcrypt/salvage pixelcrypt/tamper ON vk COST 30)
add_suites(pixelcrypt/cenc ON vk COST 40 SLOW_CASES "what FFmpeg encrypts*,a missing key is named*")
add_suites(pixelcrypt/video ON vk COST 60 SLOW_CASES "other containers*")
add_suites(pixelcrypt/fault:cipher pixelcrypt/fault:video ON vk)
add_suites(pixelcrypt/fault:play pixelcrypt/fault:unpack ON vk SLOW)
add_suites(pixelcrypt/video_scan:bitstream ON vk AS other-memory ENV PIXELCRYPT_VK_VIDEO=other-memory)
# It keeps time.
add_suites(pixelcrypt/window ON vk SERIAL ${needs_swapchain})
# The validation layer would add to what it measures.
add_suites(pixelcrypt/memory:peak ON vk ENV VK_INSTANCE_LAYERS= SLOW)

# Each of these runs on a video decoder, if there is one; with libavcodec in its place; and with the player's own fallback.
set(stand_in AS stand-in ENV PIXELCRYPT_TEST_DECODER=stand-in)
set(on_cpu AS cpu ENV PIXELCRYPT_TEST_DECODER=cpu)
add_suites(pixelcrypt/player pixelcrypt/video_scan ON vk)
add_suites(pixelcrypt/window:h264 ON vk ${needs_swapchain})
add_suites(pixelcrypt/video_scan pixelcrypt/window:h264 ON vk ${stand_in})
add_suites(pixelcrypt/video_scan:h265 pixelcrypt/video_scan:manifest ON vk)
add_suites(pixelcrypt/video_scan:h265 pixelcrypt/video_scan:manifest ON vk ${stand_in} SLOW)
add_suites(pixelcrypt/player ON vk ${stand_in} COST 50 SLOW_CASES "each encrypted file*,rotation*,with permission*")
add_suites(pixelcrypt/player ON vk ${on_cpu} COST 40 SLOW_CASES "rotation*,a seek lands*,a wrong key*,a URL*,H.265*")
add_suites(pixelcrypt/window:h264 ON vk ${on_cpu} SLOW)

add_suites(pixelcrypt-remote/access:strangers pixelcrypt-remote/scan pixelcrypt-remote/scan:software
  pixelcrypt-remote/traffic ON vk)
add_suites(pixelcrypt-remote/access pixelcrypt-remote/sharing pixelcrypt-remote/viewer ON vk COST 50)
add_suites(pixelcrypt-remote/audio pixelcrypt-remote/login ON vk COST 25)
add_suites(pixelcrypt-remote/audio ON vk AS pipewire ENV PIXELCRYPT_TEST_PIPEWIRE=1)
add_suites(pixelcrypt-remote/flow ON cpu)
# They keep time, which the validation layer would add to.
add_suites(pixelcrypt-remote/pace pixelcrypt-remote/pace:vnc ON vk SERIAL SLOW ENV VK_INSTANCE_LAYERS=)
add_suites(pixelcrypt-remote/audio:sync ON vk SERIAL ENV VK_INSTANCE_LAYERS= ${needs_swapchain})
