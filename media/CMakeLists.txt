pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET libavformat>=59.27 libavcodec libavutil libswresample libswscale)

add_library(pxc_media STATIC
  clear_file.cpp demuxer.cpp ffmpeg.cpp picture_source.cpp sealed_file.cpp sound_decoder.cpp source_streams.cpp
  source_tracks.cpp still.cpp track_setup.cpp)
target_link_libraries(pxc_media PUBLIC pxc_frames PkgConfig::FFMPEG)
