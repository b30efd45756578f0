pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET libavformat>=59.27 libavcodec libavutil libswresample libswscale)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl>=7.87)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)

pixelcrypt_add_layer(pxc_media STATIC
  audio_decoder.cpp block_reader.cpp byte_stream.cpp cenc_reader.cpp concealment.cpp contents.cpp coverage.cpp
  damage_locator.cpp demuxer.cpp description.cpp ebml.cpp ffmpeg.cpp frame_uploader.cpp hls_part.cpp hls_streams.cpp
  http.cpp http_transfer.cpp input.cpp key_trial.cpp last_gop.cpp original_file.cpp
  payload.cpp picture_source.cpp pipe_stream.cpp
  playlist.cpp protected_file.cpp sealed_file.cpp sealed_header.cpp source.cpp
  source_streams.cpp still.cpp track_setup.cpp url.cpp framing/avi.cpp framing/checked_input.cpp
  framing/flv.cpp framing/framing.cpp framing/gif.cpp framing/matroska.cpp framing/mp4.cpp framing/ogg.cpp
  framing/program_stream.cpp framing/transport_stream.cpp mp4/boxes.cpp mp4/cursor.cpp mp4/headers.cpp mp4/kept_boxes.cpp mp4/movie.cpp
  mp4/sample_list.cpp mp4/samples.cpp mp4/track.cpp
  sealing/framer.cpp sealing/packet_framer.cpp sealing/picture_framer.cpp sealing/pts_generator.cpp sealing/sealer.cpp
  sealing/timeline.cpp unpacking/clear_file.cpp unpacking/container.cpp unpacking/conversion.cpp unpacking/metadata.cpp
  unpacking/edit_list.cpp unpacking/sample_entry.cpp unpacking/track_writer.cpp)
target_link_libraries(pxc_media PUBLIC pxc_frames pxc_key_file PkgConfig::FFMPEG PRIVATE OpenSSL::Crypto PkgConfig::CURL
  PkgConfig::ZLIB)

# Only pack encodes, so the player's library needs no libavfilter.
pkg_check_modules(AVFILTER REQUIRED IMPORTED_TARGET libavfilter)
add_library(pxc_packing STATIC packing/frame_filter.cpp packing/jpeg_framer.cpp packing/kept_container.cpp
  packing/packer.cpp packing/rendition.cpp)
target_link_libraries(pxc_packing PUBLIC pxc_media PkgConfig::AVFILTER)
