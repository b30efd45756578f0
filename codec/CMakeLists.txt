pixelcrypt_add_layer(pxc_codec STATIC
  appearance.cpp cabac_tables.cpp desktop_update.cpp picture.cpp picture_format.cpp cenc/protection.cpp cenc/sample_device.cpp
  cenc/sample_splitter.cpp damage_policy.cpp decode_pipeline.cpp nal_codec.cpp protected_sample.cpp sei.cpp vui.cpp
  h264/dpb.cpp h264/entropy_tables.cpp h264/follower.cpp h264/nal_units.cpp
  h264/parameter_sets.cpp h264/parameter_syntax.cpp h264/pic_order_count.cpp
  h264/pipeline.cpp h264/sample_headers.cpp h264/sequencer.cpp
  h265/dpb.cpp h265/entropy_tables.cpp h265/follower.cpp h265/nal_units.cpp h265/parameter_sets.cpp h265/pipeline.cpp
  h265/pps_syntax.cpp h265/reference_sets.cpp h265/sample_headers.cpp h265/scaling_lists.cpp h265/sequencer.cpp h265/sps_syntax.cpp)
target_link_libraries(pxc_codec PUBLIC pxc_engine)
