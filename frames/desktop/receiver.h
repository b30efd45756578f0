// The receiving end of a desktop. It gets its key from the sender, checks the order of messages, and requests
// what it is missing. Its state changes only once a message has been applied.
#pragma once

#include <deque>

#include "codec/desktop_update.h"
#include "frames/desktop/control.h"
#include "frames/message.h"
#include "frames/stream_keys.h"

namespace pxc::frames {

struct DesktopState {
  uint64_t pictures = 0;
  uint64_t keys = 0;
  int64_t time = 0;
  Size size;
  bool partial = false;
  bool ended = false;
  std::optional<Point> pointer;
  Size cursorSize;
  Point hotSpot;
};

class DesktopReceiver : public NonCopyable {
 public:
  DesktopReceiver(Backend& backend, uint32_t maxInFlight);
  ~DesktopReceiver() override;

  void rekey() { offer(hpke_.generateKeyPair()); }
  // Derives the key pair from a seed, to play a recording whose stream key was wrapped to that pair.
  void rekey(ByteView seed) { offer(hpke_.deriveKeyPair(seed)); }
  // Returns the pending request, or nothing if there is none.
  Bytes nextRequest();

  // These throw only on a system or device failure. The reason for a refused message is kept for
  // takeRefusal().
  void submit(ByteView message);
  void settle(bool wait);
  std::optional<Error> takeRefusal() { return std::exchange(refusal_, std::nullopt); }

  const DesktopState& state() const { return state_; }
  size_t inFlight() const { return inFlight_.size(); }
  DesktopDecoder& decoder() const { return *decoder_; }

 private:
  struct Submitted {
    Header header;
    uint64_t counter;
  };

  void offer(KeyPair pair);
  void takeGrant(const Grant& grant);
  void takeFrame(const Message& message);
  bool canPipeline(const Message& message) const;
  void checkOrder(const Message& message) const;
  bool retire(bool wait);
  void apply(const Submitted& message);
  void refuse(const Error& reason, uint64_t counter);

  Backend& backend_;
  size_t maxInFlight_;
  std::unique_ptr<DesktopDecoder> decoder_;
  Hpke hpke_;
  std::optional<KeyPair> offered_;  // held until its grant arrives
  PublicKey grantedBy_{};
  std::optional<StreamKeys> keys_;
  uint64_t nextCounter_ = 0;
  uint64_t latestKeyFrame_ = 0;
  int forgeries_ = 0;  // counted since the last authentic message
  std::deque<Submitted> inFlight_;
  DesktopState state_;
  std::optional<Request> request_;
  std::optional<Error> refusal_;
};

}  // namespace pxc::frames
