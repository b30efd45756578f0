// What FFmpeg's releases since 5.1 do in different ways.
#pragma once

#include "media/ffmpeg.h"

namespace pxc::media {

// Returns the duration in the stream's ticks, or 0 if it is unknown.
inline int64_t durationOf(const AVFrame& frame) {
#if LIBAVUTIL_VERSION_MAJOR >= 58
  return frame.duration;
#else
  return frame.pkt_duration;
#endif
}

// Returns null if the stream has no side data of that type.
inline const uint8_t* sideDataOf(const AVStream& stream, AVPacketSideDataType type) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 0)
  const AVCodecParameters& parameters = *stream.codecpar;
  const AVPacketSideData* found =
      av_packet_side_data_get(parameters.coded_side_data, parameters.nb_coded_side_data, type);
  return found != nullptr ? found->data : nullptr;
#else
  return av_stream_get_side_data(&stream, type, nullptr);
#endif
}

// Call it after the stream has been given its parameters.
inline uint8_t* newSideData(AVStream& stream, AVPacketSideDataType type, size_t size) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 0)
  AVCodecParameters& parameters = *stream.codecpar;
  return allocated(av_packet_side_data_new(&parameters.coded_side_data, &parameters.nb_coded_side_data, type,
                                           size, 0))
      ->data;
#else
  return allocated(av_stream_new_side_data(&stream, type, size));
#endif
}

}  // namespace pxc::media
