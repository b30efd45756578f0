// Takes protected samples through a device's loader and decoder, and returns their pictures in output order.
// The host sees only parameter sets and the fields of headers. Each codec adds the reading of its syntax.
#pragma once

#include <deque>
#include <map>

#include "codec/cenc/sample_splitter.h"
#include "codec/damage_policy.h"
#include "codec/video_decoder.h"

namespace pxc {

struct OutputPicture {
  Planes planes;
  int64_t microseconds;
};

class DecodePipeline : public NonCopyable {
 public:
  // The decoder writes a picture's planes until it has been waited for, even if an earlier wait has failed.
  ~DecodePipeline() override {
    while (!running_.empty()) bestEffort([this] { discardPictures(); });
  }

  // Throws PXC_ERROR_UNSUPPORTED for a parameter set that the decoder does not support.
  void addConfig(ByteView config);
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

 protected:
  // A sample's slices, each behind a start code.
  struct Slices {
    SampleUpload upload;
    std::vector<ByteRange> ranges;
    std::vector<bool> areEncrypted;

    void add(const ProtectedNalUnit& nalUnit);
  };

  struct LoadedPicture {
    FollowedPicture picture;
    bool isDecoded;
    bool isOutput;
  };

  // `needsSyntaxCheck` says that the decoder's status is not enough to judge a key.
  DecodePipeline(const NalCodec& codec, SampleDevice& device, VideoDecoder& decoder, bool needsSyntaxCheck);

  virtual void addParameterSet(ByteView nalUnit) = 0;
  // Gathers and loads the sample's slices. Returns nothing if it has none, or if decoding cannot begin there.
  virtual std::optional<LoadedPicture> load(std::span<const ProtectedNalUnit> nalUnits,
                                            const SampleOrigin& origin, Slices& slices) = 0;
  // Starts to decode the picture that was loaded last.
  virtual void start(std::span<const uint32_t> sliceOffsets, Memory planes) = 0;
  virtual void forgetReferences() = 0;

  Bytes parameterSetIn(const ProtectedNalUnit& nalUnit);
  // Decrypts the slices into the decoder's next bitstream buffer, and returns that.
  Memory loadBitstream(Slices& slices);
  DamagePolicy& damage() { return damage_; }

 private:
  struct Running {
    std::shared_ptr<Buffer> planes;
    std::optional<SampleOrigin> origin;  // empty if the picture is already known to decode wrongly
  };

  void notePeakLuminance(std::span<const ByteView> nalUnits);
  std::span<const ProtectedNalUnit> nalUnitsOf(const ProtectedSample& sample, const SampleOrigin& origin);
  bool isDamage(const Error& error, const ProtectedSample& sample, const SampleOrigin& origin) const;
  void decode(const LoadedPicture& loaded, const Slices& slices, const ProtectedSample& sample,
              const SampleOrigin& origin);
  void hold(const FollowedPicture& picture, const ProtectedSample& sample);
  void releaseFirst();
  void finishEarliest();
  void discardPictures();
  std::shared_ptr<Buffer> freePlanes(const PictureFormat& format);

  const NalCodec& codec_;
  SampleDevice& device_;
  SampleSplitter splitter_;
  VideoDecoder& decoder_;
  DamagePolicy damage_;
  bool isConcealing_ = false;   // from a lost reference until the next IDR picture or other reset
  uint16_t peakLuminance_ = 0;  // from the latest clear SEI that gave one
  std::deque<Running> running_;
  // Pictures are output by picture order count, and take the container's timestamps in ascending order, even
  // if the container has assigned those out of order.
  std::multimap<int32_t, Planes> held_;
  std::multimap<int64_t, bool> heldTimes_;  // the value says whether the edit list hides that time
  std::deque<OutputPicture> ready_;
  std::vector<std::shared_ptr<Buffer>> planes_;
  uint64_t planesSize_ = 0;
};

}  // namespace pxc
