// The audio thread drains its queue while the player takes packets, so wantsMore can change at any call.
#include "player/track_feed.h"

#include <random>

#include "player/input/cenc_input.h"
#include "player/input/sealed_input.h"
#include "tests/support/video/encrypted_files.h"

namespace pxc::test {
namespace {

struct IntermittentSink : player::PacketSink {
  bool wantsMore() override { return random() % 3 == 0; }
  void add(const AVPacket& packet) override { packets.emplace_back(packet.data, packet.data + packet.size); }
  void forgetQueued() override { packets.clear(); }

  std::minstd_rand random{1};  // NOLINT(cert-msc32-c, cert-msc51-cpp): the test must repeat
  std::vector<Bytes> packets;
};

std::vector<Bytes> packetsHeardFrom(player::ProtectedInput& input) {
  IntermittentSink sink;
  player::TrackFeed feed(input);
  feed.play(1, &sink);
  while (!input.hasEnded()) {
    input.packets().waitForMoreThan(SIZE_MAX);
    feed.feed();
    if (const auto picture = input.packets().take(0)) input.check(*picture);
  }
  return sink.packets;
}

std::vector<Bytes> audioPacketsIn(const std::string& path) {
  const media::Input input = media::openInput(media::Location(path), nullptr);
  std::vector<Bytes> packets;
  for (const media::Packet packet = media::makePacket(); av_read_frame(input.get(), packet.get()) >= 0;
       av_packet_unref(packet.get())) {
    if (packet->stream_index == 1) packets.emplace_back(packet->data, packet->data + packet->size);
  }
  return packets;
}

}  // namespace

TEST_CASE_FIXTURE(EncryptedFiles, "each audio packet comes once and in order, whenever the sink wants more" *
                                      doctest::test_suite("player/track_feed")) {
  must(
      "ffmpeg -v error -f lavfi -i testsrc2=64x64:10:d=8 -f lavfi -i anoisesrc=d=8:seed=1 -c:a alac -ar "
      "96000 "
      "-pix_fmt yuv420p clear.mp4 && pixelcrypt pack --codec jpeg clear.mp4 -o sealed --key key");
  const std::vector<Bytes> wanted = audioPacketsIn(path("clear.mp4"));
  REQUIRE(wanted.size() > 150);
  const auto sourceOf = [&](const char* name) {
    return std::make_unique<media::Source>(media::Location(path(name)));
  };

  media::SealedReader sealedReader(sourceOf("sealed"));
  player::SealedInput sealed(sealedReader, engine(), KeyFile::read(path("key")));
  CHECK(packetsHeardFrom(sealed) == wanted);

  // Common Encryption has no counter, so only the bytes can show a change of order.
  encryptWithFfmpeg(*this, "-i clear.mp4 -map 0");
  struct AudioOnly : player::CencInput {
    using CencInput::CencInput;
    player::Opened check(const media::TrackPacket& /*picture*/) override { return {}; }
  };
  std::vector<std::unique_ptr<media::SampleStream>> streams;
  streams.push_back(media::openSampleStream(sourceOf("encrypted.mp4"), {}));
  media::CencReader cencReader("encrypted.mp4", std::move(streams));
  AudioOnly cenc(cencReader, engine(), KeyFile::read(path("key")));
  CHECK(packetsHeardFrom(cenc) == wanted);
}

}  // namespace pxc::test
