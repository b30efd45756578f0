#pragma once

#include "codec/nal_codec.h"

namespace pxc {

// The part of a StreamFollower that is the same for any codec's parameter sets and sequencer.
template <typename ParameterSets, typename Sequencer>
class SequencingFollower : public StreamFollower {
 public:
  bool addParameterSet(ByteView nalUnit) override { return sets_.add(nalUnit); }
  std::vector<Bytes> parameterSets() const override { return sets_.nalUnits(); }
  void restart() override {
    sequencer_ = {};
    hasBegun_ = false;
  }

 protected:
  // A recording that starts in mid-stream has pictures before its first parameter sets, and those are no
  // error.
  template <typename SampleHeaders>
  std::optional<FollowedPicture> pictureOf(const SampleHeaders& headers, bool isReadable) {
    if (!hasBegun_ && !isReadable) return std::nullopt;
    const auto picture = sequencer_.next(headers);
    if (!picture) return std::nullopt;
    hasBegun_ = true;
    return picture->followed();
  }

  ParameterSets sets_;

 private:
  Sequencer sequencer_;
  bool hasBegun_ = false;
};

}  // namespace pxc
