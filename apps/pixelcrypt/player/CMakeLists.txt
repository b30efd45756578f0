pkg_check_modules(SDL2 REQUIRED IMPORTED_TARGET GLOBAL sdl2)

# `pixelcrypt play` proves the player's public header: it links the player, but cannot include player/, media/ or frames/.
pixelcrypt_add_layer(pxc_play STATIC
  audio_output.cpp navigation.cpp play.cpp player.cpp presenter.cpp video.cpp window.cpp)
target_link_libraries(pxc_play
  PUBLIC pxc_app_common pxc_key_input pxc_vk glfw PkgConfig::SDL2
  INTERFACE pxc_app_windows pxc_player)
# The window's plumbing uses libpixelcrypt's owning handles.
target_include_directories(pxc_play PRIVATE ${PROJECT_BINARY_DIR}/layers/api)
