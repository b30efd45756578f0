pixelcrypt_add_layer(pxc_frames STATIC
  hpke.cpp jpeg_encoder.cpp message.cpp preamble.cpp receiver.cpp recipients.cpp sender.cpp sframe.cpp stream_keys.cpp
  desktop/canvas.cpp desktop/control.cpp desktop/lossless.cpp desktop/motion.cpp desktop/planner.cpp desktop/rate_control.cpp
  desktop/receiver.cpp desktop/sender.cpp desktop/texture.cpp desktop/update_coder.cpp)
target_link_libraries(pxc_frames PUBLIC pxc_age_engine pxc_codec PRIVATE JPEG::JPEG)
