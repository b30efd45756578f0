// Reads any ranges of an age file's plaintext into a backend's memory.
#pragma once

#include "age/engine/keys.h"
#include "age/engine/step_runner.h"

namespace pxc::age {

constexpr uint64_t kMaxArmouredSize = 256 * kMiB;

// Any thread may use it, without the backend's lock.
class Reader : public NonCopyable {
 public:
  // Verifies the header and the last chunk.
  Reader(StepRunner& runner, std::span<const EngineIdentity> identities, RandomSource source,
         uint64_t fileSize);

  uint64_t size() const { return size_; }
  // The ranges must be within the plaintext, and not empty.
  void read(std::span<const PlainRange> ranges, const CallOptions& options) const;

 private:
  void findChunks(Input& input, uint64_t fileSize);
  void checkEnd() const;
  std::optional<uint64_t> open(std::span<const Step> steps, uint64_t size, const CallOptions& options) const;

  StepRunner& runner_;
  RandomSource source_;
  uint64_t chunksOffset_ = 0;
  uint64_t size_ = 0;
  std::shared_ptr<const Key> key_;
};

}  // namespace pxc::age
