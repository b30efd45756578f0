# `pixelcrypt play` proves the public headers. It can include them, base/ and apps/common/, and no layer of the libraries.
pixelcrypt_add_layer(pxc_play STATIC
  navigation.cpp play.cpp player.cpp presenter.cpp video.cpp window.cpp)
target_link_libraries(pxc_play
  PUBLIC pxc_app_common pxc_audio_output pxc_key_input glfw
  INTERFACE pxc_app_windows pxc_clock_hold pxc_player)
