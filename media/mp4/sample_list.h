// A track's samples in the header or in one fragment, with how each is encrypted.
#pragma once

#include <functional>

#include "media/mp4/samples.h"

namespace pxc::mp4 {

using ReadAt = std::function<Bytes(uint64_t offset, uint64_t size)>;

// Reads the aux_info_type of a `saiz` or `saio` box, if it has one.
bool isAboutEncryption(FullBox& auxiliary);

class SampleList {
 public:
  explicit SampleList(const Track& track);

  // `parent` is the samples' `stbl` or `traf` box, whose offsets count from `base`.
  void add(std::vector<Sample> samples, ByteView parent, uint64_t base, const ReadAt& readAt);

  const Track& track() const { return *track_; }
  const std::vector<Sample>& samples() const { return samples_; }
  // Returns null if the sample is in the clear.
  const EncryptionInfo* encryptionOf(const Sample& sample) const;
  // Returns nothing if none of the sample's bytes is protected.
  std::optional<Protection> protectionOf(const Sample& sample) const;

 private:
  void assignGroups(std::span<Sample> samples, ByteView parent);
  void readSenc(std::span<Sample> samples, FullBox box);
  void readAuxiliaryInfo(std::span<Sample> samples, FullBox sizes, FullBox offsets, uint64_t base,
                         const ReadAt& readAt);

  const Track* track_;
  std::vector<Sample> samples_;
  // The sample entries' defaults come first, then the sample table's groups, and then the fragments'.
  std::vector<EncryptionInfo> groups_;
  // The sample auxiliary information: each sample's IV, and its subsamples if it has them.
  Bytes auxiliary_;
};

}  // namespace pxc::mp4
