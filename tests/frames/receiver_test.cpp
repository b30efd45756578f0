// The order and origin of messages, on any backend.
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/clip.h"

namespace pxc::test {
namespace {

// Ten messages on the audio track, 100 ms apart, followed by that track's last message.
struct Stream {
  Stream() {
    for (int64_t i = 0; i < 10; ++i)
      messages.push_back(clip.sender.seal(kAudioTrack, {.time = 100 * i}, randomBytes(30, i)));
    messages.push_back(clip.sender.finish(kAudioTrack, 1000));
  }
  pxc_status check(ByteView message, uint32_t track = kAudioTrack) const {
    return pxc_receiver_check(receiver.get(), track, message.data(), message.size(), nullptr);
  }

  Clip clip;
  ReceiverHandle receiver = clip.receiver();
  std::vector<Bytes> messages;
};

Bytes rehashed(Bytes preamble) {
  preamble.resize(preamble.size() - sizeof(Digest));
  append(preamble, sha256(preamble));
  return preamble;
}

}  // namespace

TEST_SUITE_BEGIN("frames/receiver");

TEST_CASE_FIXTURE(Stream, "messages open in order, and the stream ends only when every track has") {
  for (uint64_t i = 0; i < messages.size(); ++i) {
    CHECK(pxc_receiver_finish(receiver.get()) == PXC_ERROR_TRUNCATED);
    Bytes payload(messages[i].size());
    auto info = sized<pxc_frame_info>();
    REQUIRE(pxc_receiver_read(receiver.get(), kAudioTrack, messages[i].data(), messages[i].size(),
                              hostMemory(payload), &info) == PXC_OK);
    payload.resize(info.payload_size);
    CHECK(payload == randomBytes(i < 10 ? 30 : 0, i));
    CHECK(info.counter == i);
    CHECK(info.time == 100 * i);
    CHECK(info.last == (i == 10));
  }
  CHECK(pxc_receiver_finish(receiver.get()) == PXC_ERROR_TRUNCATED);
  CHECK(check(clip.sender.finish(kPictureTrack, 1000), kPictureTrack) == PXC_OK);
  CHECK(pxc_receiver_finish(receiver.get()) == PXC_OK);
}

TEST_CASE_FIXTURE(Stream, "a message out of its place is named, and changes nothing") {
  CHECK(check(messages[1]) == PXC_ERROR_MISSING);
  CHECK(check(messages[0]) == PXC_OK);
  CHECK(check(messages[0]) == PXC_ERROR_REPEATED);
  CHECK(check(messages[10]) == PXC_ERROR_MISSING);
  CHECK(check(messages[0], kPictureTrack) == PXC_ERROR_AUTHENTICATION);
  CHECK(check(messages[0], 2) == PXC_ERROR_AUTHENTICATION);
  CHECK(check(Stream().messages[1]) == PXC_ERROR_AUTHENTICATION);
  CHECK(check(messages[1]) == PXC_OK);
}

TEST_CASE_FIXTURE(Stream, "every flipped bit and every truncation fails authentication") {
  for (size_t bit = 0; bit < 8 * messages[0].size(); ++bit) {
    Bytes changed = messages[0];
    changed[bit / 8] ^= static_cast<uint8_t>(1 << bit % 8);
    CHECK(check(changed) == PXC_ERROR_AUTHENTICATION);
    CHECK(check(ByteView(messages[0]).first(bit / 8)) == PXC_ERROR_AUTHENTICATION);
  }
  CHECK(check(messages[0]) == PXC_OK);
}

TEST_CASE_FIXTURE(Stream, "a message of a newer version is refused by name") {
  messages[0][0] = 7;
  CHECK(check(messages[0]) == PXC_ERROR_AUTHENTICATION);
  CHECK(
      std::string(pxc_error_message())
          .ends_with("format version 7, and this release reads up to version 2; if so, upgrade pixelcrypt"));
}

TEST_CASE_FIXTURE(Stream, "a seek may skip only what lies before its time, and checks from there on") {
  REQUIRE(pxc_receiver_seek(receiver.get(), 450000) == PXC_OK);
  CHECK(check(messages[6]) == PXC_ERROR_MISSING);
  CHECK(check(messages[5]) == PXC_OK);
  CHECK(check(messages[7]) == PXC_ERROR_MISSING);
  CHECK(check(messages[6]) == PXC_OK);
  REQUIRE(pxc_receiver_seek(receiver.get(), 0) == PXC_OK);
  CHECK(check(messages[1]) == PXC_ERROR_MISSING);
  CHECK(check(messages[0]) == PXC_OK);

  REQUIRE(pxc_receiver_seek(receiver.get(), 900000) == PXC_OK);
  CHECK(check(clip.sender.seal(kPictureTrack, {}, {}), kPictureTrack) == PXC_OK);
  REQUIRE(pxc_receiver_seek(receiver.get(), 900000) == PXC_OK);
  CHECK(check(clip.sender.seal(kPictureTrack, {.key = false}, {}), kPictureTrack) == PXC_ERROR_MISSING);
}

TEST_CASE("a wrong key, a damaged preamble, a forged one and a newer one are told apart") {
  const Clip clip;
  const Bytes preamble = clip.sender.preamble().serialise();
  const auto open = [&](ByteView bytes) {
    return statusOf([&] { createReceiver(engine(), clip.secret, bytes); });
  };
  CHECK(statusOf([&] { createReceiver(engine(), Bytes(16), preamble); }) == PXC_ERROR_WRONG_KEY);
  for (size_t at = 0; at < preamble.size(); ++at) {
    Bytes changed = preamble;
    changed[at] ^= 4;
    CHECK(open(changed) == PXC_ERROR_AUTHENTICATION);
    CHECK(open(ByteView(preamble).first(at)) == PXC_ERROR_AUTHENTICATION);
    if (at + sizeof(Digest) < preamble.size()) CHECK(open(rehashed(changed)) != PXC_OK);
  }
  Bytes newer = preamble;
  newer[4] = frames::kLatestVersion + 1;
  CHECK(open(rehashed(newer)) == PXC_ERROR_VERSION);
  CHECK(std::string(pxc_error_message()) ==
        "this is format version 3, and this release reads up to version 2; upgrade pixelcrypt");
  CHECK(open(Bytes(frames::kMaxPreambleSize + 1)) == PXC_ERROR_LIMIT);
}

TEST_CASE("a sender refuses to work after fork, or after a track's last message") {
  Clip clip;
  const pid_t child = fork();
  if (child == 0) _exit(statusOf([&] { clip.sender.seal(kAudioTrack, {}, {}); }));
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(WEXITSTATUS(status) == PXC_ERROR_STATE);
  clip.sender.finish(kAudioTrack, 0);
  CHECK(statusOf([&] { clip.sender.seal(kAudioTrack, {}, {}); }) == PXC_ERROR_STATE);
}

TEST_SUITE_END();

}  // namespace pxc::test
