pkg_check_modules(XLIB REQUIRED IMPORTED_TARGET GLOBAL x11 xdamage xext xfixes xrandr xtst)
pkg_check_modules(OPUS REQUIRED IMPORTED_TARGET GLOBAL opus)
pkg_check_modules(PULSE REQUIRED IMPORTED_TARGET libpulse)

pixelcrypt_add_layer(pxc_link STATIC
  audio/jitter_buffer.cpp audio/opus.cpp
  link/link.cpp link/login.cpp link/records.cpp link/server_key.cpp link/socket.cpp link/tls.cpp server/pacer.cpp)
target_link_libraries(pxc_link PUBLIC pxc_age_host pxc_host_crypto OpenSSL::SSL PkgConfig::OPUS)

pixelcrypt_add_layer(pxc_cursor_blend STATIC viewer/cursor_blend.cpp)
target_link_libraries(pxc_cursor_blend PUBLIC pxc_api)
pixelcrypt_add_shaders(pxc_cursor_blend desktop cursor_blend)

pkg_check_modules(WAYLAND REQUIRED IMPORTED_TARGET wayland-client wayland-protocols)
find_program(WAYLAND_SCANNER wayland-scanner REQUIRED)
pkg_get_variable(protocols wayland-protocols pkgdatadir)
set(protocol ${protocols}/unstable/keyboard-shortcuts-inhibit/keyboard-shortcuts-inhibit-unstable-v1.xml)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/keyboard-shortcuts-inhibit)
add_custom_command(OUTPUT ${generated}.h ${generated}.c DEPENDS ${protocol} VERBATIM
  COMMAND ${WAYLAND_SCANNER} client-header ${protocol} ${generated}.h
  COMMAND ${WAYLAND_SCANNER} private-code ${protocol} ${generated}.c)
add_library(pxc_wayland_protocols STATIC ${generated}.c)
target_include_directories(pxc_wayland_protocols SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(pxc_wayland_protocols PUBLIC PkgConfig::WAYLAND)

add_executable(pixelcrypt-remote
  main.cpp serve.cpp signals.cpp view.cpp
  server/audio_capture.cpp server/clipboard.cpp server/display.cpp server/handshake_queue.cpp server/host_key.cpp
  server/injector.cpp server/input_watchdog.cpp server/keymap.cpp server/resizer.cpp server/screen.cpp server/users.cpp
  server/viewer.cpp
  viewer/clipboard_owner.cpp viewer/connection.cpp viewer/credentials.cpp viewer/keyboard.cpp viewer/keyboard_grab.cpp
  viewer/painter.cpp viewer/sharing.cpp viewer/shortcuts_inhibitor.cpp viewer/speaker.cpp viewer/stream_receiver.cpp viewer/window.cpp)
target_link_libraries(pixelcrypt-remote PRIVATE
  pxc_app_windows pxc_audio_output pxc_cursor_blend pxc_key_input pxc_link pxc_secret_input pxc_wayland_protocols
  PkgConfig::PULSE PkgConfig::XLIB)
