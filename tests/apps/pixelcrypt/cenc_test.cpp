// unpack and info on files with Common Encryption, and pack --codec copy, on any Vulkan device.
#include <nlohmann/json.hpp>

#include "tests/support/video/clips.h"
#include "tests/support/video/encrypted_files.h"

namespace pxc::test {
namespace {

struct Unpacking : EncryptedFiles {
  // Returns each frame's time, size and checksum, as FFmpeg decodes them.
  std::string framesOf(const std::string& file, const char* streams = "V:0") const {
    return must(fmt::format("ffmpeg -v error -copyts -i {} -map 0:{} -fps_mode passthrough -enc_time_base "
                            "1/1000 -noautoscale "
                            "-f framemd5 - | grep -v '^#' | cut -d, -f 3,5,6",
                            file, streams))
        .output;
  }
  std::string checksumOf(const std::string& file, const char* options = "-map 0:V:0") const {
    return must(fmt::format("ffmpeg -v fatal -i {} {} -fps_mode passthrough -noautoscale -f md5 -", file,
                            options))
        .output;
  }
  nlohmann::json infoOf(const std::string& file) const {
    return nlohmann::json::parse(must("pixelcrypt info --json " + file).output);
  }
  Outcome copyAndUnpack(const std::string& file, const char* output = "clear.mp4") const {
    return must(
        fmt::format("pixelcrypt pack {} --codec copy -o sealed --key key --force && "
                    "pixelcrypt unpack sealed -o {} --key key --force",
                    file, output));
  }
};

constexpr const char* kAudioPackets = "-map 0:a -c copy -copyinkf";

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/cenc");

TEST_CASE_FIXTURE(Unpacking, "each encrypted file unpacks to the frames and audio that were encrypted") {
  for (const EncryptedFile& file : kEncryptedFiles) {
    INFO(std::string(file.name));
    must(fmt::format("pixelcrypt unpack cenc/{} -o clear.mp4 --key keys --force", file.name));
    CHECK(framesOf("clear.mp4") == framesOf(fmt::format("media/{}", file.clear)));
    if (file.hasAudio)
      CHECK(checksumOf("clear.mp4", kAudioPackets) == checksumOf("media/plain.mp4", kAudioPackets));
  }
  must("cat cenc/cbcs-two-tracks.mp4 | pixelcrypt unpack - -o - --key keys | cat >clear.mkv");
  CHECK(checksumOf("clear.mkv") == checksumOf("media/plain.mp4"));
}

TEST_CASE_FIXTURE(Unpacking,
                  "what FFmpeg encrypts unpacks whole: any codec, every track, edit lists and rotation") {
  for (const std::string name :
       {"edit-list.mp4", "rotated.mp4", "anamorphic.mp4", "ten-bit.mp4", "variable-rate.mp4"}) {
    INFO(name);
    encryptWithFfmpeg(*this, "-i media/" + name);
    must("pixelcrypt unpack encrypted.mp4 -o clear.mp4 --key key --force");
    CHECK(framesOf("clear.mp4") == framesOf("media/" + name));
  }
  encryptWithFfmpeg(*this, "-i media/plain.mp4 -map 0 -map 0:a -movflags +negative_cts_offsets+faststart");
  must("pixelcrypt unpack encrypted.mp4 -o clear.mp4 --key key --force");
  CHECK(framesOf("clear.mp4") == framesOf("media/plain.mp4"));
  CHECK(framesOf("clear.mp4", "a:1") == framesOf("media/plain.mp4", "a"));

  encryptWithFfmpeg(*this, "-i media/surround.mp4 -vn");
  must("pixelcrypt unpack encrypted.mp4 -o clear.mp4 --key key --force");
  CHECK(framesOf("clear.mp4", "a") == framesOf("media/surround.mp4", "a"));
  mustFail("pixelcrypt play encrypted.mp4 --key key --headless", 1, "has only audio");
}

TEST_CASE_FIXTURE(Unpacking,
                  "info gives the scheme, the key ids and the encrypted share, and warns of a clear lead") {
  const nlohmann::json lead = infoOf("cenc/cenc-clear-lead.mp4").at("tracks").at(0);
  CHECK((lead.at("scheme") == "cenc" && lead.at("clear_lead") == 1.0 && lead.at("samples") == 50 &&
         lead.at("encrypted_samples") == 25));
  CHECK(must("pixelcrypt info cenc/cenc-clear-lead.mp4").says("clear lead: its first 1.000 seconds"));
  CHECK(!must("pixelcrypt info cenc/cenc.mp4").says("warning"));
  CHECK(infoOf("cenc/cenc-key-rotation.mp4").at("tracks").at(0).at("key_ids") ==
        nlohmann::json::array({kFirstKeyId, kSecondKeyId}));

  // An encrypted byte differs from its plaintext 255 times in 256.
  for (const std::string name : {"cenc.mp4", "cbcs.mp4", "cbcs-rotation-7-3.mp4", "cenc-by-ffmpeg.mp4"}) {
    must(fmt::format(
        "pixelcrypt unpack cenc/{0} -o clear.mp4 --key keys --force; for file in cenc/{0} clear.mp4; do "
        "ffmpeg -v quiet -y -i $file -map v -c copy -copyinkf -f data ${{file%%[/.]*}}.data; done",
        name));
    const nlohmann::json track = infoOf("cenc/" + name).at("tracks").at(0);
    CHECK(track.at("bytes") == read("clear.data").size());
    CHECK(std::stod(must("cmp -l cenc.data clear.data | wc -l").output) ==
          doctest::Approx(track.at("encrypted_bytes").get<double>() * 255 / 256).epsilon(0.004));
  }
}

TEST_CASE_FIXTURE(Unpacking, "other codecs unpack, with each track's language") {
  must(
      "ffmpeg -v error -f lavfi -i testsrc2=s=96x64:d=0.3 -f lavfi -i sine=d=0.3 -map 0 -map 0 -map 0 -map 1 "
      "-map 1 "
      "-c:v:0 libx265 -tag:v:0 hvc1 -x265-params log-level=none -c:v:1 libvpx-vp9 -c:v:2 mpeg4 -c:a:0 flac "
      "-c:a:1 alac "
      "-metadata:s:a:0 language=deu -metadata:s:a:1 language=fra -strict -2 many.mp4");
  encryptWithFfmpeg(*this, "-i many.mp4 -map 0 -strict -2");
  CHECK(must("pixelcrypt unpack encrypted.mp4 -o clear.mp4 --key key --salvage").says("written anew"));
  for (const char* stream : {"v:0", "v:1", "v:2", "a:0", "a:1"})
    CHECK(framesOf("clear.mp4", stream) == framesOf("many.mp4", stream));
  write("wrong", viewOf(kKeyId));
  encryptWithFfmpeg(*this, "-i many.mp4 -map 0:a:0 -strict -2");
  mustFail("pixelcrypt unpack encrypted.mp4 -o other.mp4 --key wrong", 3, "its audio cannot be decoded");
  const std::string list =
      "ffprobe -v error -of csv -show_entries "
      "stream=codec_tag_string:stream_tags=language:stream_disposition=default ";
  CHECK(must(list + "clear.mp4").output == must(list + "many.mp4").output);
}

TEST_CASE_FIXTURE(Unpacking, "after a change of sample entry, each key frame can be sought") {
  must("pixelcrypt unpack cenc/cenc-two-sizes.mp4 -o clear.mkv --key keys");
  const Outcome outcome = must("ffmpeg -v error -ss 3.3 -i clear.mkv -frames 1 -f rawvideo - | wc -c");
  CHECK(outcome.output == fmt::format("{}\n", 320 * 192 * 3 / 2));
}

TEST_CASE_FIXTURE(Unpacking, "a missing key is named, and a wrong one is noticed") {
  must(
      "head -1 keys >first; tail -1 keys >second; cut -d: -f2 first >lone; pixelcrypt keygen -o long --bits "
      "256");
  for (const char* command : {"unpack -o clear.mp4", "play --headless"}) {
    mustFail(fmt::format("pixelcrypt {} cenc/cenc-clear-lead.mp4 --key second", command), 3, kFirstKeyId);
    mustFail(fmt::format("pixelcrypt {} cenc/cbcs-two-tracks.mp4 --key first", command), 3, kSecondKeyId);
  }
  mustFail("pixelcrypt unpack cenc/cenc-key-rotation.mp4 -o clear.mp4 --key first", 3, kSecondKeyId);
  mustFail("cut -d: -f2 long | pixelcrypt unpack cenc/cenc.mp4 -o clear.mp4 --key /dev/stdin", 3, "128 bits");

  write("wrong", viewOf(kKey));
  for (const EncryptedFile& file : kEncryptedFiles)
    mustFail(fmt::format("pixelcrypt unpack cenc/{} -o clear.mp4 --key wrong", file.name), 3,
             "wrong key for key id");
  for (const char* name : {"cenc-key-rotation.mp4", "cbcs-two-tracks.mp4"}) {
    mustFail(fmt::format("pixelcrypt unpack cenc/{} -o clear.mp4 --key lone", name), 3,
             fmt::format("wrong key for key id {}", kSecondKeyId));
  }
  must("pixelcrypt unpack cenc/cenc.mp4 -o clear.mp4 --key lone");
}

TEST_CASE_FIXTURE(Unpacking, "a file that cannot be used gets its reason") {
  must("head -c 30000 cenc/cenc.mp4 >cut.mp4; sed 's/\\x00cenc/\\x00itun/' cenc/cenc.mp4 >itun.mp4");
  mustFail("pixelcrypt unpack cut.mp4 -o clear.mp4 --key keys", 3, "is cut off");
  mustFail("cat cut.mp4 | pixelcrypt unpack - -o clear.mp4 --key keys", 3, "is cut off");
  mustFail("pixelcrypt info itun.mp4", 1, "the itun scheme, which is Apple's FairPlay");
  mustFail("pixelcrypt info media/plain.mp4", 1, "is not encrypted");
  mustFail("cat cenc/cenc-by-ffmpeg.mp4 | pixelcrypt info -", 1, "save it as a file");
  mustFail("pixelcrypt unpack cenc/cenc.mp4 -o clear.avi --key keys", 2, ".mp4");
  mustFail("pixelcrypt pack cenc/cenc.mp4 -o sealed --key key", 1, "'pixelcrypt play' takes it");
}

TEST_CASE_FIXTURE(Unpacking, "a copy unpacks to the same frames at the same times, from any container") {
  for (const std::string name :
       {"plain.mp4", "four-slices.mp4", "rotated.mp4", "edit-list.mp4", "variable-rate.mp4"}) {
    INFO(name);
    CHECK(!copyAndUnpack("media/" + name).says("edit list hides"));
    CHECK(framesOf("clear.mp4") == framesOf("media/" + name));
  }
  CHECK(infoOf("sealed").at("tracks").at(0).at("codec") == "h264");
  CHECK(
      copyAndUnpack("media/edit-list.mp4", "clear.mkv").says("13 pictures that the video's edit list hides"));
  CHECK(copyAndUnpack("media/rotated.mp4", "clear.mkv").says("rotation is lost"));

  for (const std::string name : {"in.mkv", "in.ts", "in.h264"}) {
    INFO(name);
    must("ffmpeg -v error -i media/three-seconds.mp4 -c copy " + name);
    copyAndUnpack(name);
    CHECK(framesOf("clear.mp4") == framesOf("media/three-seconds.mp4"));
  }
  must(
      "ffmpeg -v error -f lavfi -i testsrc2=s=48x80:d=1 -c:v libx264 tall.ts; cat in.ts tall.ts in.ts "
      ">joined.ts");
  copyAndUnpack("joined.ts", "clear.mkv");
  CHECK(checksumOf("clear.mkv") == checksumOf("joined.ts"));
  must("tail -c +$((188 * 40 + 1)) in.ts >late.ts");
  copyAndUnpack("late.ts");
  CHECK(checksumOf("clear.mp4") == checksumOf("media/three-seconds.mp4", "-ss 1"));
}

TEST_CASE_FIXTURE(Unpacking,
                  "a copy is within 3% of its source at 3 Mbit/s, and shows none of its slices' data") {
  must(
      "ffmpeg -v error -f lavfi -i 'testsrc2=s=320x256:r=60:d=4,noise=alls=30:allf=t' -f lavfi -i "
      "sine=d=4:r=48000 "
      "-preset superfast -x264-params slices=4 -b:v 2800k -maxrate 2800k -bufsize 300k in.mp4");
  copyAndUnpack("in.mp4");
  const Bytes source = read("in.mp4");
  const Bytes sealed = read("sealed");
  REQUIRE(source.size() < 4 * 3000000 / 8);
  CHECK(sealed.size() < source.size() * 103 / 100);
  for (size_t at = 1000; at < source.size() - 30000; at += 10000) {
    const auto part = source.begin() + static_cast<ptrdiff_t>(at);
    CHECK(std::search(sealed.begin(), sealed.end(), part, part + 40) == sealed.end());
  }
}

TEST_CASE_FIXTURE(Unpacking, "a copy of what could not be played is refused, with the cause") {
  for (const auto& [name, cause] :
       {std::pair{"ten-bit.mp4", "10 bits"}, {"interlaced.mp4", "is interlaced"}, {"odd-size.mp4", "4:4:4"}})
    mustFail(fmt::format("pixelcrypt pack media/{} --codec copy -o sealed --key key", name), 1, cause);
  must("ffmpeg -v error -i media/plain.mp4 -c copy -bsf:v filter_units=remove_types=5 headless.mp4");
  mustFail("pixelcrypt pack headless.mp4 --codec copy -o sealed --key key", 1, "no intra picture");
  must("ffmpeg -v error -i media/plain.mp4 -c:v mpeg4 other.mp4");
  mustFail("pixelcrypt pack other.mp4 --codec copy -o sealed --key key", 1, "lacks mpeg4; --codec auto");
  mustFail("pixelcrypt pack media/plain.mp4 --codec copy --quality 50 -o sealed --key key", 2, "--quality");
}

TEST_SUITE_END();

}  // namespace pxc::test
