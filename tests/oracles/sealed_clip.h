// A clip in memory, sealed as `pack` seals it, and opened as the player opens it.
#pragma once

#include "frames/receiver.h"
#include "tests/oracles/h264_reference.h"

namespace pxc::reference {

class SealedClip {
 public:
  SealedClip(Backend& backend, const CodedClip& clip);

  size_t size() const { return messages_.size(); }
  void addConfigTo(DecodePipeline& pipeline) const { pipeline.addConfig(config_); }
  // Authenticates a message, and decrypts it into device memory, which lasts until the next call. Take the
  // samples in order, from 0.
  ProtectedSample sample(size_t index);

 private:
  Bytes config_;
  std::vector<Bytes> messages_;
  std::unique_ptr<Key> key_;
  std::unique_ptr<frames::Receiver> receiver_;
  SampleBuffer payload_;
  frames::Header header_;
};

}  // namespace pxc::reference
