pkg_check_modules(SDL2 REQUIRED IMPORTED_TARGET sdl2)

add_library(pxc_sound_queue STATIC player/sound_queue.cpp)
target_link_libraries(pxc_sound_queue PUBLIC pxc_media)

add_executable(pixelcrypt-program
  cipher.cpp devices.cpp glfw.cpp info.cpp keys.cpp main.cpp pack.cpp pixels.cpp play.cpp read_ahead.cpp
  sealed_input.cpp unpack.cpp pixels/board.cpp pixels/panel.cpp pixels/side_context.cpp
  player/dump.cpp player/picture_feed.cpp player/player.cpp player/presenter.cpp player/speaker.cpp
  player/swapchain.cpp player/window.cpp)
set_target_properties(pixelcrypt-program PROPERTIES OUTPUT_NAME pixelcrypt)
target_link_libraries(pixelcrypt-program PRIVATE
  pxc_api pxc_app_common pxc_media pxc_sound_queue glfw nlohmann_json::nlohmann_json PkgConfig::SDL2)
