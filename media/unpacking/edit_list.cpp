#include "media/unpacking/edit_list.h"

#include "media/mp4/headers.h"

namespace pxc::media {
namespace {

// This is the muxer's.
constexpr AVRational kMovieTick = {1, 1000};
// The demuxer may put reordered pictures this many of those late after a cut.
constexpr int64_t kMaxFalseGap = 100;
constexpr int64_t kEmptyEdit = -1;
constexpr uint32_t kNormalRate = 0x10000;

}  // namespace

void EditList::place(AVPacket& packet) {
  const bool isAtCut = isHidden(packet) || wasHidden_;
  if (edits_.empty()) {
    mediaStart_ = packet.dts;
    edits_.emplace_back();
  } else if (isAtCut && packet.dts <= latest_) {
    edits_.push_back({av_sat_sub64(mediaEnd_, packet.dts)});
  }
  Edit& edit = edits_.back();
  latest_ = packet.dts;
  wasHidden_ = isHidden(packet);
  isNeeded_ = isNeeded_ || (wasHidden_ && packet.pts >= 0) || edits_.size() > 1;
  if (!wasHidden_) {
    edit.start = std::min(edit.start, std::max<int64_t>(packet.pts, 0));
    edit.end = std::max(edit.end, av_sat_add64(packet.pts, packet.duration));
  }
  packet.pts = av_sat_add64(packet.pts, edit.shift);
  packet.dts = av_sat_add64(packet.dts, edit.shift);
  mediaEnd_ = av_sat_add64(packet.dts, std::max<int64_t>(packet.duration, 1));
}

Bytes EditList::applyTo(ByteView trak, AVRational given, AVRational media) const {
  std::vector<Edit> shown = edits_;
  std::erase_if(shown, [](const Edit& edit) { return edit.start >= edit.end; });
  Bytes entries;
  uint32_t count = 0;
  uint64_t total = 0;
  // Durations are rounded down, so that none reaches into a hidden picture.
  const auto add = [&](int64_t ticks, int64_t mediaTime) {
    const int64_t duration = av_rescale_q_rnd(ticks, given, kMovieTick, AV_ROUND_DOWN);
    if (duration <= 0) return;
    appendBigEndian(entries, duration, 8);
    appendBigEndian(entries, mediaTime, 8);
    appendBigEndian(entries, kNormalRate, 4);
    total += duration;
    ++count;
  };
  int64_t reached = 0;
  for (size_t i = 0; i < shown.size(); ++i) {
    const auto [shift, start, end] = shown[i];
    if (i == 0 || av_rescale_q(start - reached, given, kMovieTick) > kMaxFalseGap)
      add(start - reached, kEmptyEdit);
    reached = i + 1 < shown.size() ? std::min(end, shown[i + 1].start) : end;
    add(reached - start, av_rescale_q(av_sat_sub64(av_sat_add64(start, shift), mediaStart_), given, media));
  }
  Bytes list = {1, 0, 0, 0};
  appendBigEndian(list, count, 4);
  append(list, entries);
  return mp4::withTrackDuration(mp4::withBox(trak, "edts/elst", list), total);
}

}  // namespace pxc::media
