pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET libavformat>=59.27 libavcodec libavutil libswresample libswscale)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl>=7.87)

add_library(pxc_media STATIC
  cenc.cpp cenc_reader.cpp clear_file.cpp coverage.cpp demuxer.cpp ffmpeg.cpp h264_track.cpp key_trial.cpp order_times.cpp
  block_reader.cpp byte_stream.cpp ebml.cpp hls_streams.cpp http.cpp http_transfer.cpp input.cpp notice.cpp
  packet_reader.cpp playlist.cpp sealed_header.cpp url.cpp
  picture_source.cpp sample_device.cpp sealed_file.cpp sound_decoder.cpp source.cpp source_streams.cpp
  source_tracks.cpp still.cpp track_setup.cpp
  h264/appearance.cpp h264/decoding.cpp h264/order_counter.cpp h264/parameter_sets.cpp h264/parameter_syntax.cpp
  h264/reference_store.cpp h264/sample_headers.cpp h264/sequencer.cpp h264/units.cpp
  mp4/boxes.cpp mp4/cursor.cpp mp4/movie.cpp mp4/sample_list.cpp mp4/samples.cpp mp4/track.cpp)
target_link_libraries(pxc_media PUBLIC pxc_frames PkgConfig::FFMPEG PRIVATE OpenSSL::Crypto PkgConfig::CURL)
target_sources(pxc_media PRIVATE frame_uploader.cpp h264/damage_policy.cpp h264/entropy_tables.cpp)

# What finds damage in a source.
target_sources(pxc_media PRIVATE concealment.cpp damage_locator.cpp hls_part.cpp last_gop.cpp reference_check.cpp
  framing/avi.cpp framing/checked_input.cpp framing/flv.cpp framing/framing.cpp framing/matroska.cpp framing/mp4.cpp
  framing/gif.cpp framing/ogg.cpp framing/program_stream.cpp framing/transport_stream.cpp)
