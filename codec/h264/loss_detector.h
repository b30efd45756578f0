// Detects a lost reference picture in clear H.264, which libavcodec conceals silently.
#pragma once

#include "codec/h264/nal_units.h"
#include "codec/h264/sequencer.h"

namespace pxc::h264 {

// It detects nothing in a stream that the sequencer cannot follow, such as an interlaced one.
class LossDetector {
 public:
  explicit LossDetector(ByteView config) {
    bestEffort([&] {
      const Config parsed = Config::parse(config);
      lengthSize_ = parsed.lengthSize;
      for (const Bytes& nalUnit : parsed.parameterSets) sets_.add(nalUnit);
    });
  }

  bool followsLoss(ByteView sample) {
    try {
      SampleHeaders headers(sets_);
      for (const ByteView nalUnit : nalUnitsIn(sample, lengthSize_)) headers.add(nalUnit);
      const auto picture = headers.slices().empty() ? std::nullopt : sequencer_.next(headers);
      return picture && picture->followsLoss;
    } catch (const Error&) {
      restart();
      return false;
    }
  }
  void restart() { sequencer_ = {}; }

 private:
  uint32_t lengthSize_ = 4;
  ParameterSets sets_;
  Sequencer sequencer_;
};

}  // namespace pxc::h264
