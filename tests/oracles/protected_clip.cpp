#include "tests/oracles/protected_clip.h"

#include "api/handles.h"

namespace pxc::reference {

ProtectedClip::ProtectedClip(pxc_engine* engine, CodedClip clip, Packaging packaging, uint64_t seed)
    : clip_(std::move(clip)), key_(importKey(engine, "aes-128-cbc", randomBytes(16, seed))), runs_(size()) {
  if (!packaging.scheme) return;
  for (size_t i = 0; i < size(); ++i) {
    Bytes& bytes = clip_.samples[i].bytes;
    Protection protection{
        *packaging.scheme, {}, {}, packaging.pattern, protectedRangesOf(bytes, packaging.clearSize)};
    std::copy_n(randomBytes(kAesBlockSize, 1000 + i).begin(), kAesBlockSize, protection.iv.begin());
    encryptSample(bytes, protection, randomBytes(16, 1));
    runs_[i] = protection.runs(key_->key(), bytes);
  }
}

ProtectedSample ProtectedClip::sample(size_t index) const {
  ProtectedSample sample{.microseconds = clip_.samples[index].time,
                         .unverifiedKeyId = runs_[index].empty() ? "" : "00"};
  sample.takeCencSample(codec(), clip_.samples[index].bytes, 4, runs_[index]);
  return sample;
}

}  // namespace pxc::reference
