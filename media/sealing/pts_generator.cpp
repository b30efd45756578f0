#include "media/sealing/pts_generator.h"

namespace pxc::media {
namespace {

// No real stream shows a picture this long after decoding it.
constexpr size_t kMaxReordering = 128;
constexpr size_t kMaxReorderCount = 16;

}  // namespace

void PtsGenerator::add(AVPacket& packet, const std::optional<FollowedPicture>& picture, int64_t duration) {
  if ((picture && picture->resetsPicOrder) || waiting_.size() >= kMaxReordering) finish();
  Waiting& added = waiting_.emplace_back(Waiting{&packet, !picture});
  if (!picture) {
    if (!history_.empty()) packet.dts = latestDecodeTime_;
    return;
  }
  const uint32_t depth = picture->maxReorderCount;
  times_.push_back(packet.dts);
  // Decoding times are moved back by the reorder depth, so that no picture is presented before it is decoded.
  history_.push_back(packet.dts);
  while (history_.size() <= depth) history_.push_front(av_sat_sub64(history_.front(), duration));
  packet.dts = latestDecodeTime_ = history_[history_.size() - 1 - depth];
  if (history_.size() > kMaxReorderCount) history_.pop_front();
  unassigned_.emplace(picture->picOrderCnt, &added);
  assignDownTo(depth);
}

void PtsGenerator::assignDownTo(size_t count) {
  for (; unassigned_.size() > count; times_.pop_front()) {
    Waiting& first = *unassigned_.extract(unassigned_.begin()).mapped();
    first.packet->pts = std::max(first.packet->dts, times_.front());
    first.hasPts = true;
  }
}

bool PtsGenerator::take() {
  if (waiting_.empty() || !waiting_.front().hasPts) return false;
  waiting_.pop_front();
  return true;
}

}  // namespace pxc::media
