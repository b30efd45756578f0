pixelcrypt_add_layer(pxc_gl STATIC)
target_link_libraries(pxc_gl PUBLIC pxc_codec)
if(NOT PIXELCRYPT_OPENGL)
  target_sources(pxc_gl PRIVATE not_built.cpp)
  return()
endif()

pkg_check_modules(EPOXY REQUIRED IMPORTED_TARGET GLOBAL epoxy)
target_sources(pxc_gl PRIVATE
  backend.cpp borrowed_context.cpp buffers.cpp context.cpp headless_context.cpp pixel_backend.cpp rounds.cpp
  saved_state.cpp fixed/backend.cpp fixed/canvas.cpp fixed/pixel_aes.cpp shader/backend.cpp shader/ciphers.cpp
  shader/keys.cpp shader/program.cpp shader/texture.cpp shader/tile.cpp)
target_link_libraries(pxc_gl PUBLIC PkgConfig::EPOXY PRIVATE ${CMAKE_DL_LIBS})
pixelcrypt_embed_glsl(pxc_gl aes.frag chacha20.frag cover.vert key_schedule.frag sha256.frag)
