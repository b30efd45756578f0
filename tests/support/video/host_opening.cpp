#include "tests/support/video/host_opening.h"

#include "media/ffmpeg.h"

namespace pxc::test {
namespace {

Bytes joined(std::initializer_list<ByteView> parts) {
  Bytes bytes;
  for (const ByteView part : parts) append(bytes, part);
  return bytes;
}

void requireTag(ByteView key, ByteView nonce, ByteView aad, Bytes plaintext, ByteView tag) {
  reference::Encryptor encryptor("aes-128-gcm", key, nonce, aad);
  encryptor.update(plaintext);
  if (encryptor.finish() != joined({tag})) fail(PXC_ERROR_AUTHENTICATION, "a tag is not as the format says");
}

}  // namespace

HostOpening::HostOpening(const std::filesystem::path& sealed, ByteView userKey) {
  const media::Input input = media::openInput(media::Location(sealed), "matroska");
  const uint8_t* privateData = input->streams[0]->codecpar->extradata;
  const ByteView preamble(privateData + 4, readBigEndian({privateData, 4}));
  const ByteView salt = preamble.subspan(6 + preamble[5], 32);
  requireTag(reference::hkdf(userKey, salt, viewOf("pixelcrypt 1 key check"), 16), Bytes(12),
             preamble.first(preamble.size() - 48), {}, preamble.last(48).first(16));

  const Bytes trackAndSuite = fromHex("00000000000000000004").value();
  baseKey = reference::hkdf(userKey, salt, viewOf("pixelcrypt 1 base key"), 32);
  trackKey = reference::hkdf(baseKey, {}, joined({viewOf("SFrame 1.0 Secret key "), trackAndSuite}), 16);
  trackSalt = reference::hkdf(baseKey, {}, joined({viewOf("SFrame 1.0 Secret salt "), trackAndSuite}), 12);

  const media::Packet packet = media::makePacket();
  do {
    av_packet_unref(packet.get());
    media::check(av_read_frame(input.get(), packet.get()), "read a picture");
  } while (packet->stream_index != 0);
  constexpr size_t kHeaderSize = 45;
  const ByteView message = media::bytesOf(*packet);
  Bytes payload = joined({message.subspan(kHeaderSize + 1, message.size() - kHeaderSize - 1 - 16)});
  cipher =
      std::make_unique<reference::Encryptor>("aes-128-ctr", trackKey, joined({trackSalt, Bytes{0, 0, 0, 2}}));
  cipher->update(payload);
  requireTag(trackKey, trackSalt, joined({Bytes{0}, preamble.last(32), Bytes{0}, message.first(kHeaderSize)}),
             payload, message.last(16));

  const uint64_t mcuSide = uint64_t{8} * message[39];
  const uint64_t mcus = divideUp(readBigEndian(message.subspan(18, 2)), mcuSide) *
                        divideUp(readBigEndian(message.subspan(20, 2)), mcuSide);
  jpeg = joined({ByteView(payload).subspan(4 * (7 + divideUp(mcus, message[40])))});
  picture = reference::decodeJpeg(jpeg);
}

}  // namespace pxc::test
