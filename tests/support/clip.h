// Sealed streams made in memory.
#pragma once

#include "engine/cpu/backend.h"
#include "frames/sender.h"
#include "tests/support/devices.h"

namespace pxc::test {

constexpr uint32_t kPictureTrack = 0;
constexpr uint32_t kAudioTrack = 1;

// Two tracks that count in milliseconds.
struct Clip {
  explicit Clip(frames::Preamble start = {.tracks = {{frames::TrackKind::Picture, {1, 1000}},
                                                     {frames::TrackKind::Audio, {1, 1000}}}})
      : sender(*host, *host->importKey({nullptr, secret.size()}, secret), std::move(start)) {}

  Bytes seal(const frames::CodedRectangle& coded, int64_t time = 0, uint8_t orientation = 0) {
    const Picture picture{
        .size = coded.rectangle.size, .orientation = orientation, .rectangles = {coded.rectangle}};
    return sender.seal(kPictureTrack, {.time = time, .picture = picture}, coded.payload);
  }

  ReceiverHandle receiver(pxc_engine* on = engine()) const {
    return createReceiver(on, secret, sender.preamble().serialise());
  }

  Bytes secret = randomBytes(16, 77);
  std::unique_ptr<Backend> host = cpu::createBackend();
  frames::Sender sender;
};

inline frames::CodedRectangle codedPhotograph(Size size, uint32_t shift = 0) {
  return frames::encodeJpeg(reference::photograph(size, shift).view(), frames::kDefaultQuality,
                            frames::kHalfChroma);
}

inline Bytes hostDecoded(const frames::CodedRectangle& coded) {
  return reference::decodeJpeg(frames::jpegIn(coded.payload, coded.rectangle)).pixels;
}

inline pxc_status decode(const ReceiverHandle& receiver, ByteView message) {
  return pxc_receiver_decode(receiver.get(), kPictureTrack, message.data(), message.size(), nullptr);
}

// Reads back the receiver's picture, at its own size.
Bytes pictureOf(const ReceiverHandle& receiver, pxc_engine* on = engine());

}  // namespace pxc::test
