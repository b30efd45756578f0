// unpack on sealed and CENC files that are damaged or cut off.
#include "tests/media/sources.h"

namespace pxc::test {
namespace {

constexpr const char* kCopyAudio = "-map a -c copy -copyinkf";

struct Salvaging : Sources {
  Salvaging() { engine(); }

  // Checks that unpack fails with a hint, and that with --salvage it gives a subsequence of `whole`.
  size_t salvagedPictures(const std::string& key, const std::vector<std::string>& whole,
                          std::string_view warning) const {
    must("rm -f clear.mkv");
    const std::string unpack = "pixelcrypt unpack changed -o clear.mkv --key " + key;
    mustFail(unpack, 3, "; --salvage keeps");
    const Outcome outcome = must(unpack + " --salvage");
    CHECK_MESSAGE(outcome.says(warning), outcome.output);
    const std::vector<std::string> pictures = checksumsOf("clear.mkv");
    CHECK(isSubsequence(pictures, whole));
    return pictures.size();
  }
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/salvage");

TEST_CASE_FIXTURE(Salvaging, "a sealed file gives its authentic messages, and goes on from a key frame") {
  make("-x264-params scenecut=0 a.mp4");
  must("pixelcrypt pack a.mp4 --codec copy -o sealed --key key");
  const std::vector<std::string> whole = checksumsOf("a.mp4");
  const std::vector<std::string> audio = checksumsOf("a.mp4", kCopyAudio);
  const Bytes sealed = read("sealed");
  CHECK(!must("pixelcrypt unpack sealed -o clear.mkv --key key --salvage").says("authentic"));
  CHECK(checksumsOf("clear.mkv") == whole);

  Bytes flipped = sealed;
  flipped[offsetOfPacket("sealed", 30) + 500] ^= 1;
  write("changed", flipped);
  CHECK(salvagedPictures("key", whole, "between 0:01.1 and 0:01.6: track 0 (video) lost 10 packets") == 65);
  CHECK(checksumsOf("clear.mkv", kCopyAudio) == audio);

  write("changed", ByteView(sealed).first(offsetOfPacket("sealed", 40) + 100));
  CHECK(salvagedPictures("key", whole, "is cut off near 0:01.6") == 40);
  for (const Hole kind : {Hole::Blank, Hole::Removed}) {
    write("changed", withHole(sealed, offsetOfPacket("sealed", 33), 2000, kind));
    CHECK(salvagedPictures("key", whole, "track 1 (audio) lost") >= 55);
    CHECK(isSubsequence(checksumsOf("clear.mkv", kCopyAudio), audio));
  }

  write("wrong", viewOf(kKeyId));
  mustFail("pixelcrypt unpack changed -o other.mkv --key wrong --salvage", 3, "wrong key");
  write("changed", ByteView(sealed).first(offsetOfPacket("sealed", 0) + 100));
  mustFail("pixelcrypt unpack changed -o other.mkv --key key --salvage", 3, "no packet of changed is intact");
}

TEST_CASE_FIXTURE(Salvaging, "a CENC file gives the samples that are there") {
  const std::string keys = "media/cenc/test.key";
  const std::vector<std::string> whole = checksumsOf("media/three-seconds.mp4");
  const Bytes file = read("media/cenc/cenc-key-rotation.mp4");
  const ByteView type = viewOf("moof");
  const auto first = std::search(file.begin(), file.end(), type.begin(), type.end());
  const size_t second = std::search(first + 1, file.end(), type.begin(), type.end()) - file.begin() - 4;

  write("changed", ByteView(file).first(second - 1));
  CHECK(salvagedPictures(keys, whole, "is cut off near 0:00.") == 24);
  write("changed", withHole(file, second, 600, Hole::Blank));
  CHECK(salvagedPictures(keys, whole, "a fragment cannot be read") == 50);
  write("changed", withHole(file, second + 2000, 200, Hole::Blank));
  CHECK(salvagedPictures(keys, whole, "is damaged near 0:01.0") == 50);
  write("wrong", viewOf(kKeyId));
  mustFail("pixelcrypt unpack changed -o other.mkv --key wrong --salvage", 3, "wrong key");

  must("head -c 5000 /dev/zero | cat media/cenc/cenc-no-index.mp4 - >padded.mp4");
  must("pixelcrypt unpack padded.mp4 -o padded.mkv --key " + keys);
  CHECK(checksumsOf("padded.mkv") == checksumsOf("media/plain.mp4"));
}

TEST_CASE_FIXTURE(Salvaging, "a stream's first segments are cut off, and its header alone has no samples") {
  mustFail("pixelcrypt unpack awkward/first-segments.mp4 -o clear.mp4 --key awkward/test.key", 3,
           "is cut off");
  must("pixelcrypt unpack awkward/first-segments.mp4 -o clear.mp4 --key awkward/test.key --salvage");
  CHECK(checksumsOf("clear.mp4").size() == 20);
  mustFail("pixelcrypt unpack awkward/shifted-header.mp4 -o other.mp4 --key media/cenc/test.key", 1,
           "is damaged");
  mustFail("pixelcrypt unpack awkward/v-init.mp4 -o other.mp4 --key awkward/test.key", 1, "has no samples");
  const Bytes keyFile = read("awkward/test.key");
  const Outcome info = must("pixelcrypt info awkward/v-init.mp4");
  CHECK((info.says("scheme cbcs") &&
         info.says("key id " + std::string(keyFile.begin(), keyFile.begin() + 32))));
}

TEST_CASE_FIXTURE(Salvaging, "audio from before the first picture comes back") {
  const std::vector<std::string> audio = checksumsOf("awkward/sound-first.mkv", kCopyAudio);
  REQUIRE(audio.size() == 94);
  must("pixelcrypt pack --codec jpeg awkward/sound-first.mkv -o sealed --key key");
  for (const std::string name : {"clear.mkv", "clear.mp4"}) {
    must("pixelcrypt unpack sealed --key key -o " + name);
    CHECK(checksumsOf(name, kCopyAudio) == audio);
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
