// Writes a sealed file from its tracks' framers, taking their samples in the order of decoding.
#pragma once

#include <future>
#include <variant>

#include "age/recipient.h"
#include "base/key_file/key_file.h"
#include "frames/sender.h"
#include "media/sealed_file.h"
#include "media/sealing/framer.h"

namespace pxc::media {

// Who can open a sealed file: the holders of a key, or at least one recipient.
using Audience = std::variant<NamedKey, std::vector<age::Recipient>>;

class Sealer : public NonCopyable {
 public:
  struct Output {
    std::string url;
    std::string name;  // for messages
  };

  // The first framer has the pictures. The framers must outlive the sealer, and their tracks are added to
  // `contents`. `duration` is in microseconds, or 0 if it is unknown.
  Sealer(const Output& output, const Audience& audience, std::vector<Framer*> framers, Contents contents,
         int64_t duration);

  // From now on, a second thread seals and writes the samples in batches, and calls `afterBatch` after each.
  void writeInBackground(std::function<void()> afterBatch) { afterBatch_ = std::move(afterBatch); }
  // Writes the samples that no earlier one can still precede. If too many wait for a track, it goes on
  // without that track; but with `awaitsPictures`, never without the pictures.
  void writeReady(bool awaitsPictures);
  // Writes a part of the remainder among the samples.
  void writeRemainder(Bytes payload);
  bool lacksPictures() const { return isAwaited(*framers_[0]); }
  // Returns the latest time written, in microseconds.
  int64_t position() const { return position_; }
  // Finishes the framers and the file, and returns its size.
  uint64_t finish();

 private:
  struct Placed {
    uint32_t track;
    Sample sample;  // in the last track, only its payload and its decoding time, in microseconds
  };

  void write(Placed placed);
  void writeToLastTrack(ByteView payload, int64_t microseconds);
  void queue(Placed placed);
  void waitForBatch();
  static bool isAwaited(const Framer& framer);
  bool mustWait(bool awaitsPictures) const;
  int64_t microsecondsOf(uint32_t track, int64_t time) const;
  std::optional<uint32_t> earliestTrack() const;

  std::vector<Framer*> framers_;
  // The plaintext is on the host already, so a GPU would hide nothing.
  std::unique_ptr<Backend> host_;
  std::unique_ptr<Key> userKey_;  // null after construction
  frames::Sender sender_;
  SealedWriter writer_;
  uint64_t maxSampleSize_ = 0;
  int64_t position_ = 0;

  std::function<void()> afterBatch_;
  std::vector<Placed> batch_;
  uint64_t batchSize_ = 0;
  // This is last, so that its thread ends before what it uses is destroyed.
  std::future<void> running_;
};

}  // namespace pxc::media
