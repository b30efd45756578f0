#include "media/pts_generator.h"

namespace pxc::media {
namespace {

// No real stream shows a picture this long after decoding it.
constexpr size_t kMaxReordering = 128;

}  // namespace

void PtsGenerator::add(Sample sample, const h264::SequencedPicture& picture, int64_t duration) {
  if (picture.resetsPicOrder || waiting_.size() >= kMaxReordering) finish();
  const uint32_t depth = picture.coded.sps->max_num_reorder_frames;
  times_.push_back(sample.header.time);
  // Decoding times are moved back by the reorder depth, so that no picture is presented before it is decoded.
  history_.push_back(sample.header.time);
  while (history_.size() <= depth) history_.push_front(av_sat_sub64(history_.front(), duration));
  const int64_t decodeTime = history_[history_.size() - 1 - depth];
  if (history_.size() > h264::kMaxReferences) history_.pop_front();
  unassigned_.emplace(picture.picOrderCnt(), &waiting_.emplace_back(Waiting{std::move(sample), decodeTime}));
  assignDownTo(depth);
}

void PtsGenerator::assignDownTo(size_t count) {
  for (; unassigned_.size() > count; times_.pop_front()) {
    Waiting& first = *unassigned_.extract(unassigned_.begin()).mapped();
    first.sample.setTimes(first.decodeTime, times_.front());
    first.hasPts = true;
  }
}

std::optional<Sample> PtsGenerator::take() {
  if (waiting_.empty() || !waiting_.front().hasPts) return std::nullopt;
  Sample sample = std::exchange(waiting_.front().sample, {});
  waiting_.pop_front();
  return sample;
}

}  // namespace pxc::media
