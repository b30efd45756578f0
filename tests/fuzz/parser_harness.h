// Fuzz harnesses for the parsers, shared by the property tests and the fuzzer. A result that breaks an
// invariant on which later code relies throws PXC_ERROR_INTERNAL.
#pragma once

#include "codec/h264/sequencer.h"
#include "codec/h265/sequencer.h"

namespace pxc::test {

// Returns whether the status is one with which bad input is meant to fail.
bool isRefusal(pxc_status status);

class H264Follower {
 public:
  explicit H264Follower(ByteView config);
  std::optional<h264::SequencedPicture> next(ByteView sample);

 private:
  uint32_t lengthSize_;
  h264::ParameterSets sets_;
  h264::Sequencer sequencer_;
};

class H265Follower {
 public:
  explicit H265Follower(ByteView config);
  std::optional<h265::SequencedPicture> next(ByteView sample);

 private:
  uint32_t lengthSize_;
  h265::ParameterSets sets_;
  h265::Sequencer sequencer_;
};

// Reads every sample, seeks, and reads on. Returns how many samples there were.
size_t fuzzMp4(ByteView file);
void fuzzMp4Copy(ByteView file);
// Reads a sealed file's header and its recipients. Returns how many those are, or 0 if it refuses the file.
size_t fuzzSealedHeader(ByteView file);
void fuzzRemainder(ByteView payload);

}  // namespace pxc::test
