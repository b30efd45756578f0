pkg_check_modules(SDL2 REQUIRED IMPORTED_TARGET sdl2)

add_library(pxc_sound_queue STATIC player/sound_queue.cpp)
target_link_libraries(pxc_sound_queue PUBLIC pxc_media)

add_library(pxc_inputs STATIC cenc_input.cpp cenc_keys.cpp player/audio_feed.cpp read_ahead.cpp sealed_input.cpp)
target_link_libraries(pxc_inputs PUBLIC pxc_app_keys pxc_media)

# All of the program but its choice of a video decoder, which a test makes differently.
add_library(pxc_main OBJECT
  cipher.cpp devices.cpp info.cpp keygen.cpp main.cpp pack.cpp pixels.cpp play.cpp unpack.cpp
  pixels/board.cpp pixels/panel.cpp pixels/side_context.cpp
  player/cpu_decoder.cpp player/gpu_decoder.cpp player/jpeg_feed.cpp player/playback.cpp player/player.cpp player/presenter.cpp
  player/speaker.cpp player/video_feed.cpp player/window.cpp)
target_link_libraries(pxc_main PUBLIC pxc_app_windows pxc_inputs pxc_sound_queue nlohmann_json::nlohmann_json
  PkgConfig::SDL2)

target_sources(pxc_main PRIVATE damage_report.cpp recording_stop.cpp sealed_salvage.cpp)

add_executable(pixelcrypt-program player/video_hardware.cpp)
set_target_properties(pixelcrypt-program PROPERTIES OUTPUT_NAME pixelcrypt)
target_link_libraries(pixelcrypt-program PRIVATE pxc_main)
