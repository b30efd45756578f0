// Opens a stream's messages in order. Its state changes only once a message's tag is verified.
#pragma once

#include <functional>

#include "frames/message.h"
#include "frames/stream_keys.h"

namespace pxc::frames {

class Receiver : public NonCopyable {
 public:
  Receiver(Backend& backend, const Key& userKey, ByteView preamble);
  Receiver(Backend& backend, Preamble preamble, StreamKeys keys);

  // Gives each message to `accept` once it has been decoded, up to the first that fails.
  void decode(uint32_t track, std::span<const ByteView> batch,
              const std::function<void(const Message&)>& accept);
  // Each returns the message, now authenticated.
  Message check(uint32_t track, ByteView bytes) { return read(track, bytes, {}, UINT64_MAX); }
  Message read(uint32_t track, ByteView bytes, Memory payload, uint64_t capacity);

  void seek(int64_t microseconds);
  void finish() const;
  // Returns null until decode() has been given a picture.
  const PictureDecoder* decoder() const { return decoder_.get(); }

 private:
  struct TrackState {
    uint64_t counter = 0;
    bool ended = false;
    std::optional<int64_t> seekTime{};
  };

  struct Admitted {
    Message message;
    SealedPayload payload;
  };

  Admitted parse(uint32_t track, ByteView bytes) const;
  void checkHeader(uint32_t track, const Message& message) const;
  Admitted admit(uint32_t track, ByteView bytes);
  // These take the index in the batch of the first picture that they decode.
  Message decodeOne(uint32_t track, ByteView bytes, size_t index);
  std::vector<Admitted> readyRun(uint32_t track, std::span<const ByteView> batch, size_t index);
  bool decodeTogether(std::span<const Admitted> run, size_t index);
  void checkOrder(uint32_t track, const Message& message) const;
  void authenticate(uint32_t track, const SealedPayload& payload, Memory plaintext = {});
  [[noreturn]] void failForged(uint32_t track) const;
  void advance(uint32_t track, const Message& message);
  std::string nameOf(uint32_t track) const;

  Backend& backend_;
  Preamble preamble_;
  StreamKeys keys_;
  std::vector<TrackState> tracks_;
  std::unique_ptr<PictureDecoder> decoder_;
};

}  // namespace pxc::frames
