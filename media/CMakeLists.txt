pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET libavformat>=59.27 libavcodec libavutil libswresample libswscale)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl>=7.87)

pixelcrypt_add_layer(pxc_media STATIC
  audio_decoder.cpp block_reader.cpp byte_stream.cpp pipe_stream.cpp cenc_reader.cpp clear_file.cpp concealment.cpp coverage.cpp
  damage_locator.cpp demuxer.cpp ebml.cpp ffmpeg.cpp frame_uploader.cpp h264_track.cpp hls_part.cpp hls_streams.cpp
  http.cpp http_transfer.cpp input.cpp key_trial.cpp last_gop.cpp picture_source.cpp playlist.cpp
  protected_file.cpp pts_generator.cpp reference_check.cpp sealed_file.cpp sealed_header.cpp source.cpp
  source_streams.cpp source_tracks.cpp still.cpp track_setup.cpp url.cpp framing/avi.cpp framing/checked_input.cpp
  framing/flv.cpp framing/framing.cpp framing/gif.cpp framing/matroska.cpp framing/mp4.cpp framing/ogg.cpp
  framing/program_stream.cpp framing/transport_stream.cpp mp4/boxes.cpp mp4/cursor.cpp mp4/movie.cpp
  mp4/sample_list.cpp mp4/samples.cpp mp4/track.cpp)
target_link_libraries(pxc_media PUBLIC pxc_frames PkgConfig::FFMPEG PRIVATE OpenSSL::Crypto PkgConfig::CURL)
