pixelcrypt_add_layer(pxc_codec STATIC
  appearance.cpp desktop_update.cpp picture.cpp picture_format.cpp cenc/protection.cpp cenc/sample_device.cpp
  h264/damage_policy.cpp h264/decoding.cpp h264/dpb.cpp h264/entropy_tables.cpp h264/nal_units.cpp
  h264/parameter_sets.cpp h264/parameter_syntax.cpp h264/pic_order_count.cpp h264/protected_sample.cpp
  h264/sample_headers.cpp h264/sequencer.cpp)
target_link_libraries(pxc_codec PUBLIC pxc_engine)
