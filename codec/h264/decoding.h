// Takes protected H.264 samples through a device's loader and decoder, and gives their pictures in the order
// of showing. The host sees only parameter sets and the fields of slice headers.
#pragma once

#include <deque>
#include <map>

#include "codec/appearance.h"
#include "codec/cenc/sample_device.h"
#include "codec/h264/damage_policy.h"
#include "codec/h264/decoder.h"
#include "codec/h264/protected_sample.h"
#include "codec/h264/sequencer.h"

namespace pxc::h264 {

struct ShownPicture {
  Planes planes;
  int64_t microseconds;
};

class Decoding : public NonCopyable {
 public:
  Decoding(SampleDevice& device, Decoder& decoder)
      : device_(device),
        parser_(device.decoders().createH264SliceParser()),
        decoder_(decoder),
        damage_(decoder.reportsDamage()) {}
  ~Decoding() override {
    bestEffort([this] { restart(); });
  }

  // Throws PXC_ERROR_UNSUPPORTED for a set that the decoder cannot take.
  void addParameterSet(ByteView unit);
  // False if it was passed over, because decoding has to begin at an intra picture. Damage is concealed, but
  // throws PXC_ERROR_WRONG_KEY while a key is in doubt, maybe with a later sample.
  bool add(const ProtectedSample& sample);
  // Lets go of the pictures that are held in case an earlier one follows, up to that time.
  void release(int64_t microseconds = INT64_MAX);
  // For a seek.
  void restart();

  std::deque<ShownPicture>& ready() { return ready_; }
  const std::deque<ShownPicture>& ready() const { return ready_; }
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
    std::optional<Origin> origin;  // none if it is known to come out wrong
  };

  void checkDecodes(ByteView set) const;
  std::optional<SequencedPicture> load(const ProtectedSample& sample, const Origin& origin, Loaded& loaded);
  void checkSyntax(const Loaded& loaded, const SampleHeaders& headers, const Origin& origin);
  void hold(const SequencedPicture& picture, const ProtectedSample& sample);
  void releaseFirst();
  void finishEarliest();
  std::shared_ptr<Buffer> freePlanes(const PictureFormat& format);

  SampleDevice& device_;
  std::unique_ptr<SliceParser> parser_;
  Decoder& decoder_;
  DamagePolicy damage_;
  bool isConcealing_ = false;  // a loss, until decoding starts afresh
  ParameterSets sets_;
  Sequencer sequencer_;
  std::deque<Running> running_;
  // The stream orders the pictures, and they take the container's times in turn, even if it has those out of
  // order.
  std::multimap<int32_t, Planes> held_;
  std::multimap<int64_t, bool> heldTimes_;  // and whether each is hidden
  std::deque<ShownPicture> ready_;
  std::vector<std::shared_ptr<Buffer>> planes_;
  uint64_t planesSize_ = 0;
};

}  // namespace pxc::h264
