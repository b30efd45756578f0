// The arithmetic encoder that H.264 (9.3.4) and H.265 share.
#pragma once

#include "codec/h264/entropy_tables.h"
#include "codec/nal_writer.h"

namespace pxc::test {

struct CabacContext {
  // Takes one of H.265's initValues (9.3.2.2), for a QP of 26.
  explicit CabacContext(int initValue) {
    const int start = std::clamp(((initValue / 16 * 5 - 45) * 26 >> 4) + initValue % 16 * 8 - 16, 1, 126);
    mostProbable = start > 63;
    state = mostProbable ? start - 64 : 63 - start;
  }

  uint32_t state;
  bool mostProbable;
};

class CabacWriter {
 public:
  explicit CabacWriter(NalWriter& out) : out_(&out) {}

  void decision(CabacContext& context, bool bin) {
    const uint32_t rare = h264::entropyTables()[kRangeTabLpsAt + 4 * context.state + (range_ >> 6 & 3)];
    range_ -= rare;
    if (bin == context.mostProbable) {
      context.state = std::min(context.state + 1, 62U);
    } else {
      low_ += std::exchange(range_, rare);
      if (context.state == 0) context.mostProbable = bin;
      context.state = h264::entropyTables()[kTransIdxLpsAt + context.state];
    }
    renormalise();
  }

  void bypass(bool bin) {
    low_ = 2 * low_ + (bin ? range_ : 0);
    settleBit(512);
  }

  // A true bin ends the arithmetic code, but for a last bit of 1. What follows begins a new one.
  void terminate(bool bin) {
    range_ -= 2;
    if (bin) low_ += std::exchange(range_, 2);
    renormalise();
    if (!bin) return;
    put((low_ >> 9 & 1) != 0);
    out_->bits(1, low_ >> 8 & 1);
    *this = CabacWriter(*out_);
  }

 private:
  void put(bool bit) {
    if (!std::exchange(isFirst_, false)) out_->flag(bit);
    for (; outstanding_ > 0; --outstanding_) out_->flag(!bit);
  }

  void settleBit(uint32_t quarter) {
    if (low_ >= quarter && low_ < 2 * quarter) {
      low_ -= quarter;
      ++outstanding_;
    } else {
      put(low_ >= 2 * quarter);
      low_ %= 2 * quarter;
    }
  }

  void renormalise() {
    for (; range_ < 256; range_ *= 2, low_ *= 2) settleBit(256);
  }

  NalWriter* out_;
  uint32_t low_ = 0;
  uint32_t range_ = 510;
  uint32_t outstanding_ = 0;
  bool isFirst_ = true;
};

}  // namespace pxc::test
