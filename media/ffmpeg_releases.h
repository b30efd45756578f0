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

// The Matroska demuxer takes Opus's pre-skip off its times. The muxer has put it back only since FFmpeg 6.
constexpr bool kMatroskaAddsPreSkip = LIBAVFORMAT_VERSION_MAJOR >= 60;

// Until FFmpeg 6.1, the Matroska muxer wrote only the block addition whose id is 1.
constexpr bool kMatroskaWritesAnyAddition = LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 16, 0);

inline bool isInterlaced(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
#else
  return frame.interlaced_frame != 0;
#endif
}

inline std::span<const AVPacketSideData> sideDataOf(const AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 0)
  return {stream.codecpar->coded_side_data, static_cast<size_t>(stream.codecpar->nb_coded_side_data)};
#else
  return {stream.side_data, static_cast<size_t>(stream.nb_side_data)};
#endif
}

// Call it after the stream has been given its parameters. If it succeeds, the stream owns the bytes.
inline bool addSideData(AVStream& stream, AVPacketSideDataType type, uint8_t* bytes, size_t size) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 0)
  AVCodecParameters& parameters = *stream.codecpar;
  return av_packet_side_data_add(&parameters.coded_side_data, &parameters.nb_coded_side_data, type, bytes,
                                 size, 0) != nullptr;
#else
  return av_stream_add_side_data(&stream, type, bytes, size) >= 0;
#endif
}

}  // namespace pxc::media
