// Takes protected H.264 samples through a device's loader and decoder, and returns their pictures in output
// order. The host sees only parameter sets and the fields of slice headers.
#pragma once

#include <deque>
#include <map>

#include "codec/appearance.h"
#include "codec/cenc/sample_device.h"
#include "codec/damage_policy.h"
#include "codec/h264/decoder.h"
#include "codec/h264/sequencer.h"
#include "codec/protected_sample.h"

namespace pxc::h264 {

struct OutputPicture {
  Planes planes;
  int64_t microseconds;
};

class DecodePipeline : public NonCopyable {
 public:
  DecodePipeline(SampleDevice& device, Decoder& decoder)
      : device_(device),
        parser_(device.decoders().createH264SliceParser()),
        decoder_(decoder),
        damage_(decoder.reportsDamage()) {}
  ~DecodePipeline() override {
    bestEffort([this] { restart(); });
  }

  // Throws PXC_ERROR_UNSUPPORTED for a parameter set that the decoder does not support.
  void addParameterSet(ByteView nalUnit);
  // Returns false if the sample was skipped because decoding must begin at an intra picture. Damage is
  // concealed, but while a key is unverified it throws PXC_ERROR_WRONG_KEY, possibly during a later call.
  bool add(const ProtectedSample& sample);
  // Outputs the pictures that are held for reordering, up to that time.
  void release(int64_t microseconds = INT64_MAX);
  // Discards all pictures and references. Call it after a seek.
  void restart();

  std::deque<OutputPicture>& ready() { return ready_; }
  const std::deque<OutputPicture>& ready() const { return ready_; }
  const std::optional<std::string>& firstDamage() const { return damage_.firstDamage(); }
  bool isEmpty() const { return held_.empty() && ready_.empty(); }

 private:
  // A sample's slices in the decoder's buffer.
  struct Loaded {
    Memory memory;
    std::vector<ByteRange> slices;
    std::vector<bool> areEncrypted;
  };

  struct Running {
    std::shared_ptr<Buffer> planes;
    std::optional<SampleOrigin> origin;  // empty if the picture is already known to decode wrongly
  };

  void checkDecodes(ByteView set) const;
  std::optional<SequencedPicture> load(const ProtectedSample& sample, const SampleOrigin& origin,
                                       Loaded& loaded);
  void checkSyntax(const Loaded& loaded, const SampleHeaders& headers, const SampleOrigin& origin);
  void hold(const SequencedPicture& picture, const ProtectedSample& sample);
  void releaseFirst();
  void finishEarliest();
  std::shared_ptr<Buffer> freePlanes(const PictureFormat& format);

  SampleDevice& device_;
  std::unique_ptr<SliceParser> parser_;
  Decoder& decoder_;
  DamagePolicy damage_;
  bool isConcealing_ = false;  // from a lost reference until the next IDR picture or other reset
  ParameterSets sets_;
  Sequencer sequencer_;
  std::deque<Running> running_;
  // Pictures are output by picture order count, and take the container's timestamps in ascending order, even
  // if the container has assigned those out of order.
  std::multimap<int32_t, Planes> held_;
  std::multimap<int64_t, bool> heldTimes_;  // the value says whether the edit list hides that time
  std::deque<OutputPicture> ready_;
  std::vector<std::shared_ptr<Buffer>> planes_;
  uint64_t planesSize_ = 0;
};

}  // namespace pxc::h264
