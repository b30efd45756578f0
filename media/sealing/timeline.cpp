#include "media/sealing/timeline.h"

namespace pxc::media {
namespace {

int64_t usualDurationOf(const TrackInfo& track) {
  if (track.type() != AVMEDIA_TYPE_VIDEO) return 0;
  return av_rescale_q(1, track.frameRate.num > 0 ? av_inv_q(track.frameRate) : AVRational{1, 25},
                      track.timeBase);
}

}  // namespace

Timeline::Timeline(const TrackInfo& track, int64_t origin)
    : offset_(av_sat_sub64(0, toTicks(origin, track.timeBase))),
      second_(toTicks(1000000, track.timeBase)),
      usualDuration_(usualDurationOf(track)),
      isVideo_(track.type() == AVMEDIA_TYPE_VIDEO),
      reorderCount_(track.parameters->video_delay) {}

int64_t Timeline::advance(int64_t sourceTime, int64_t duration, int64_t minStep) {
  int64_t time = sourceTime == AV_NOPTS_VALUE ? end_ : av_sat_add64(sourceTime, offset_);
  if (latest_ && time < av_sat_sub64(*latest_, second_)) {
    // The timestamps went back in a format that allows no discontinuities, so the demuxer has not corrected
    // them.
    offset_ = av_sat_add64(offset_, av_sat_sub64(end_, time));
    time = end_;
  }
  if (latest_ && time < av_sat_add64(*latest_, minStep)) time = av_sat_add64(*latest_, 1);
  latest_ = time;
  end_ = av_sat_add64(time, std::max<int64_t>(duration, 1));
  return time;
}

void Timeline::place(AVPacket& packet) {
  const int64_t duration = durationOr(packet.duration);
  const bool hasPts = packet.pts != AV_NOPTS_VALUE;
  // What an edit list hides at a cut overlaps what it shows, and is no discontinuity.
  if (isHidden(packet) && hasShown_ && hasPts && packet.dts != AV_NOPTS_VALUE) {
    packet.pts = av_sat_add64(packet.pts, offset_);
    packet.dts = av_sat_add64(packet.dts, offset_);
    return;
  }
  hasShown_ = hasShown_ || !isHidden(packet);
  // Matroska has no decoding times, and FFmpeg works them out only after the first few pictures.
  if (packet.dts != AV_NOPTS_VALUE) {
    sourceDecodeTime_ = packet.dts;
  } else if (hasPts && sourceDecodeTime_ && reorderCount_ > 0) {
    sourceDecodeTime_ = av_sat_add64(*sourceDecodeTime_, 1);
  } else if (hasPts) {
    sourceDecodeTime_ = av_sat_sub64(packet.pts, reorderCount_ * std::min<int64_t>(duration, INT32_MAX));
  }
  packet.dts = advance(hasPts ? *sourceDecodeTime_ : packet.dts, duration, 0);
  // A picture keeps its own time, since its decoding time may be only FFmpeg's guess.
  packet.pts = hasPts ? av_sat_add64(packet.pts, offset_) : packet.dts;
  if (!isVideo_) packet.pts = std::max(packet.pts, packet.dts);
}

void Timeline::shift(AVPacket& packet) {
  const int64_t time = packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts;
  packet.pts = packet.dts = time != AV_NOPTS_VALUE ? av_sat_add64(time, offset_) : end_;
  end_ = std::max(end_, av_sat_add64(packet.pts, packet.duration));
}

}  // namespace pxc::media
