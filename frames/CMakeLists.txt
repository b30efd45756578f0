add_library(pxc_frames STATIC jpeg_encoder.cpp message.cpp preamble.cpp receiver.cpp sender.cpp sframe.cpp stream_keys.cpp)
target_link_libraries(pxc_frames PUBLIC pxc_core PRIVATE JPEG::JPEG)
