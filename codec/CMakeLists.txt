pixelcrypt_add_layer(pxc_codec STATIC
  appearance.cpp desktop_update.cpp picture.cpp picture_format.cpp cenc/protection.cpp cenc/sample_device.cpp
  damage_policy.cpp nal_codec.cpp protected_sample.cpp sei.cpp
  h264/decoding.cpp h264/dpb.cpp h264/entropy_tables.cpp h264/follower.cpp h264/nal_units.cpp
  h264/parameter_sets.cpp h264/parameter_syntax.cpp h264/pic_order_count.cpp
  h264/sample_headers.cpp h264/sequencer.cpp)
target_link_libraries(pxc_codec PUBLIC pxc_engine)
