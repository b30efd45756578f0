pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET libavformat>=59.27 libavcodec libavutil libswresample libswscale)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl>=7.87)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(PUGIXML REQUIRED IMPORTED_TARGET pugixml>=1.11)

pixelcrypt_add_layer(pxc_media STATIC
  audio_decoder.cpp block_reader.cpp byte_stream.cpp concealment.cpp contents.cpp damage_locator.cpp demuxer.cpp
  description.cpp ebml.cpp ffmpeg.cpp frame_uploader.cpp hls_part.cpp hls_streams.cpp http.cpp http_transfer.cpp
  input.cpp input_kind.cpp last_gop.cpp original_file.cpp payload.cpp picture_source.cpp pipe_stream.cpp playlist.cpp
  protected_file.cpp sealed_file.cpp sealed_header.cpp source.cpp source_streams.cpp still.cpp track_setup.cpp url.cpp
  cenc/coverage.cpp cenc/cue_stream.cpp cenc/demuxed_stream.cpp cenc/host_decryptor.cpp cenc/key_index.cpp
  cenc/key_trial.cpp cenc/loose_segments.cpp cenc/mp4_formats.cpp cenc/mp4_stream.cpp cenc/plausibility.cpp
  cenc/reader.cpp cenc/sample_stream.cpp cenc/track.cpp cenc/webm_encryption.cpp
  framing/avi.cpp framing/checked_input.cpp framing/flv.cpp framing/framing.cpp framing/gif.cpp framing/matroska.cpp
  framing/mp4.cpp framing/ogg.cpp framing/program_stream.cpp framing/transport_stream.cpp
  manifest/adaptive_stream.cpp manifest/dash.cpp manifest/dash_index.cpp manifest/dash_values.cpp manifest/fetcher.cpp
  manifest/file_index.cpp manifest/hls.cpp manifest/hls_media.cpp manifest/manifest.cpp manifest/planner.cpp
  manifest/presentation.cpp manifest/segment_check.cpp manifest/segment_index.cpp manifest/segment_loader.cpp
  manifest/streaming.cpp manifest/subtitle_stream.cpp
  mp4/boxes.cpp mp4/cursor.cpp mp4/encryption_boxes.cpp mp4/headers.cpp mp4/joins.cpp mp4/kept_boxes.cpp mp4/movie.cpp
  mp4/sample_list.cpp mp4/samples.cpp mp4/track.cpp
  sealing/framer.cpp sealing/packet_framer.cpp sealing/picture_framer.cpp sealing/pts_generator.cpp sealing/sealer.cpp
  sealing/timeline.cpp
  text/cues.cpp text/ttml.cpp text/xml.cpp
  unpacking/cenc_remuxer.cpp unpacking/clear_file.cpp unpacking/container.cpp unpacking/conversion.cpp unpacking/edit_list.cpp
  unpacking/metadata.cpp unpacking/mp4_copy.cpp unpacking/sample_entry.cpp unpacking/track_writer.cpp)
target_link_libraries(pxc_media PUBLIC pxc_frames pxc_key_file PkgConfig::FFMPEG PRIVATE OpenSSL::Crypto PkgConfig::CURL
  PkgConfig::PUGIXML PkgConfig::ZLIB)

# Only pack encodes, so the player's library needs no libavfilter.
pkg_check_modules(AVFILTER REQUIRED IMPORTED_TARGET libavfilter)
add_library(pxc_packing STATIC packing/frame_filter.cpp packing/jpeg_framer.cpp packing/kept_container.cpp
  packing/packer.cpp packing/rendition.cpp)
target_link_libraries(pxc_packing PUBLIC pxc_media PkgConfig::AVFILTER)
