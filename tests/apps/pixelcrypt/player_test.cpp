// pixelcrypt play on H.264 and H.265, sealed and with Common Encryption.
#include "codec/h264/nal_units.h"
#include "tests/support/mock_driver/mock_driver.h"
#include "tests/support/video/clips.h"
#include "tests/support/video/encrypted_files.h"
#include "tests/support/video/video_device.h"
#include "tests/support/web_server.h"

namespace pxc::test {
namespace {

double meanDifference(const reference::Rgb& found, const reference::Rgb& wanted) {
  REQUIRE(found.size == wanted.size);
  size_t total = 0;
  for (size_t at = 0; at < found.pixels.size(); ++at) total += std::abs(found.pixels[at] - wanted.pixels[at]);
  return static_cast<double>(total) / static_cast<double>(found.pixels.size());
}

struct Playing : EncryptedFiles {
  Playing() { must("cat key >>keys"); }

  std::string play(const std::string& arguments) const {
    return fmt::format("no_proxy='*' {} play {} --key keys --headless", player, arguments);
  }

  std::vector<reference::Rgb> picturesIn(const std::string& folder) const {
    std::vector<reference::Rgb> pictures;
    for (size_t left = list(folder).size(); left > 0; --left)
      pictures.push_back(picture(folder, pictures.size() + 1));
    return pictures;
  }

  std::vector<reference::Rgb> shown(const std::string& arguments, const std::string& before = "") const {
    must("rm -rf shown; " + before + play(arguments) + " --dump shown");
    return picturesIn("shown");
  }

  std::vector<reference::Rgb> ffmpegsPictures(const std::string& clear) const {
    must(fmt::format(
        "rm -rf wanted; mkdir wanted; ffmpeg -v error -i {} -map 0:V:0 -fps_mode passthrough -vf "
        "scale=iw*sar+0.5:ih:flags=bilinear+accurate_rnd+full_chroma_int:in_h_chr_pos=0,format=gbrp "
        "-pix_fmt rgb24 wanted/%06d.ppm",
        clear));
    return picturesIn("wanted");
  }

  void checkShowsAsFfmpeg(const std::string& file, const std::string& clear,
                          const std::string& sequel = "") const {
    const std::vector<reference::Rgb> found = shown(file);
    std::vector<reference::Rgb> wanted = ffmpegsPictures(clear);
    if (!sequel.empty()) std::ranges::move(ffmpegsPictures(sequel), std::back_inserter(wanted));
    REQUIRE(found.size() == wanted.size());
    // The tolerance is a mean, in 8-bit levels. FFmpeg stretches and turns a picture before it interpolates
    // chroma.
    const double tolerance = clear.ends_with("rotated.mp4") || clear.ends_with("anamorphic.mp4") ? 3 : 0.2;
    for (size_t i = 0; i < found.size(); ++i) CHECK(meanDifference(found[i], wanted[i]) < tolerance);
  }

  // The video must have 25 pictures a second.
  void checkSeeks(const std::string& file, std::initializer_list<double> starts) const {
    const std::vector<reference::Rgb> all = shown(file);
    for (const double start : starts) {
      INFO(file, " from ", start);
      CHECK(std::ranges::equal(shown(fmt::format("{} --start {}", file, start)),
                               std::span(all).subspan(static_cast<size_t>(start * 25)), {},
                               &reference::Rgb::pixels, &reference::Rgb::pixels));
    }
  }

  void protectBothWays(const std::string& file) const {
    encryptWithFfmpeg(*this, "-i " + file);
    must(fmt::format("pixelcrypt pack {} --codec copy -o sealed --key key --force", file));
  }

  std::string player = h264Player();
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/player");

TEST_CASE_FIXTURE(Playing, "each encrypted file shows FFmpeg's pictures") {
  for (const EncryptedFile& file : kEncryptedFiles) {
    INFO(std::string(file.name));
    checkShowsAsFfmpeg(fmt::format("cenc/{}", file.name), fmt::format("media/{}", file.clear));
  }
}

TEST_CASE_FIXTURE(Playing, "rotation, pixel aspect, colour, edit lists and a change of size are followed") {
  must(
      "ffmpeg -v error -f lavfi -i testsrc2=s=96x64:d=0.4 -c:v libx264 a.ts -f lavfi -i "
      "testsrc2=s=64x80:d=0.4 -map 1 -c:v libx264 b.ts; "
      "cat a.ts b.ts | ffmpeg -v error -i - -c copy resized.mp4");
  for (const std::string file : {"media/rotated.mp4", "media/anamorphic.mp4", "media/bt709.mp4",
                                 "media/full-range.mp4", "media/edit-list.mp4"}) {
    INFO(file);
    protectBothWays(file);
    checkShowsAsFfmpeg("encrypted.mp4", file);
    checkShowsAsFfmpeg("sealed", file);
  }
  protectBothWays("resized.mp4");
  for (const char* file : {"encrypted.mp4", "sealed"}) {
    checkShowsAsFfmpeg(file, "a.ts", "b.ts");
    checkSeeks(file, {0.7});
  }
}

TEST_CASE_FIXTURE(Playing, "a seek lands on the picture for its time") {
  checkSeeks("cenc/cenc-key-rotation.mp4", {0.99, 2.5});
  checkSeeks("cenc/cenc-no-index.mp4", {1.3});
  checkSeeks("cenc/cbcs-two-tracks.mp4", {1.99});
  for (const char* settings : {"open-gop=1:keyint=14:bframes=4:b-adapt=0", "intra-refresh=1:keyint=10"}) {
    must(fmt::format(
        "ffmpeg -v error -y -f lavfi -i testsrc2=s=96x64:d=2 -f lavfi -i sine=d=2 -x264-params {} in.mp4",
        settings));
    protectBothWays("in.mp4");
    checkSeeks("encrypted.mp4", {1.1, 1.35});
    checkSeeks("sealed", {1.35});
  }
  CHECK(shown("- --start 1.5 --frames 3", "cat cenc/cbcs.mp4 | ").at(2).pixels ==
        shown("cenc/cbcs.mp4").at(39).pixels);
}

TEST_CASE_FIXTURE(Playing, "H.265 plays and seeks through open GOPs and a change of size and depth") {
  const std::string x265 =
      "-c:v libx265 -x265-params log-level=none:keyint=8:min-keyint=8:bframes=3:b-adapt=0";
  must(
      fmt::format("ffmpeg -v error -f lavfi -i testsrc2=s=160x144:d=0.8 -map 0 {0} a.ts -f lavfi -i "
                  "testsrc2=s=144x176:d=0.2 "
                  "-map 1 -pix_fmt yuv420p10 {0} b.ts; cat a.ts b.ts | ffmpeg -v error -i - -c copy both.mp4",
                  x265));
  protectBothWays("both.mp4");
  std::vector<reference::Rgb> wanted = ffmpegsPictures("a.ts");
  std::ranges::move(ffmpegsPictures("b.ts"), std::back_inserter(wanted));
  for (const std::string file : {"encrypted.mp4", "sealed"}) {
    INFO(file);
    const Outcome outcome = must("rm -rf shown; " + play(file + " --dump shown"));
    CHECK(outcome.says("decoding on the CPU") == decodesOnCpu());
    CHECK(!outcome.says("damaged"));
    const std::vector<reference::Rgb> found = picturesIn("shown");
    REQUIRE(found.size() == wanted.size());
    for (size_t i = 0; i < found.size(); ++i)
      CHECK(meanDifference(found[i], wanted[i]) < (i < 20 ? 0.2 : 1.5));
    // This lands on a RASL picture of the second CRA picture, so decoding begins at the first.
    CHECK(std::ranges::equal(shown(file + " --start 0.61"), std::span(found).subspan(15), {},
                             &reference::Rgb::pixels, &reference::Rgb::pixels));
  }
  write("wrong", viewOf(kKeyId));
  mustFail(player + " play encrypted.mp4 --key wrong --headless", 3, "wrong key for key id");
}

TEST_CASE_FIXTURE(Playing, "a URL plays and seeks, whether or not the server gives ranges") {
  const Bytes file = read("cenc/cenc-key-rotation.mp4");
  for (const bool ranges : {true, false}) {
    const WebServer server(file, ranges);
    checkSeeks(fmt::format("http://127.0.0.1:{}/sealed", server.port()), {2.5});
  }
}

TEST_CASE_FIXTURE(Playing, "a wrong key, a missing one and damage each end playback") {
  const auto checkStops = [&](const std::string& file, const char* keys, std::string_view message,
                              size_t maxPictures) {
    must("rm -rf shown; mkdir shown");
    mustFail(fmt::format("{} play {} --key {} --headless --dump shown", player, file, keys), 3, message);
    CHECK_MESSAGE(list("shown").size() <= maxPictures, file);
  };
  write("wrong", viewOf(kKey));
  must("head -1 keys >first; cut -d: -f2 first >lone; head -c 30000 cenc/cenc.mp4 >cut.mp4");
  for (const std::string name : {"cenc.mp4", "cbcs.mp4", "cenc-by-ffmpeg.mp4"})
    checkStops("cenc/" + name, "wrong", fmt::format("wrong key for key id {}", kFirstKeyId), 0);
  checkStops("cenc/cenc-key-rotation.mp4", "lone", fmt::format("wrong key for key id {}", kSecondKeyId), 50);
  checkStops("cenc/cenc-key-rotation.mp4", "first", fmt::format("needs the key with id {}", kSecondKeyId),
             50);
  checkStops("cenc/cbcs-two-tracks.mp4", "lone", "its audio cannot be decoded", 50);
  must(
      "ffmpeg -v error -f lavfi -i testsrc2=s=160x90:d=4 -x264-params keyint=25:open-gop=1:b-adapt=0 "
      "open.mp4 && "
      "ffmpeg -v error -ss 1.3 -i open.mp4 -c copy no-idr.mp4 && ffmpeg -v error -i open.mp4 -t 1 -c:v "
      "mpeg2video mpeg2.mp4");
  for (const char* clear : {"no-idr.mp4", "mpeg2.mp4"}) {
    encryptWithFfmpeg(*this, fmt::format("-i {}", clear));
    if (clear != std::string_view("mpeg2.mp4") || decodesOnCpu()) {
      CHECK(!must(play("encrypted.mp4")).says("damaged"));
      checkStops("encrypted.mp4", "lone", fmt::format("wrong key for key id {}", kKeyId), 7);
    }
  }
  checkStops("cut.mp4", "keys", "is cut off", 49);

  protectBothWays("media/three-seconds.mp4");
  Bytes sealed = read("sealed");
  sealed[sealed.size() / 2] ^= 1;
  write("changed", sealed);
  checkStops("changed", "keys", "failed authentication", 40);

  encryptWithFfmpeg(*this, "-i media/plain.mp4 -an -bsf:v filter_units=remove_types=5");
  // libavcodec does not say whether it failed for the lack of an intra picture.
  mustFail(play("encrypted.mp4"), decodesOnCpu() ? 3 : 1,
           decodesOnCpu() ? "the decoder outputs no picture" : "no picture that can be shown");
}

TEST_CASE_FIXTURE(Playing, "a lost reference picture is concealed, with a warning") {
  encryptWithFfmpeg(*this, "-i media/lost-picture.mp4");
  const Outcome outcome = must(play("encrypted.mp4 --dump shown"));
  CHECK_MESSAGE(outcome.says("warning: the video is damaged"), outcome.output);
  CHECK(outcome.says("a picture that it needs is missing"));
  const std::vector<reference::Rgb> found = picturesIn("shown");
  const std::vector<reference::Rgb> wanted = ffmpegsPictures("media/lost-picture.mp4");
  REQUIRE(found.size() == wanted.size());
  for (size_t i = 24; i < found.size(); ++i) CHECK(meanDifference(found[i], wanted[i]) < 0.2);
  CHECK(!must(play("cenc/cenc.mp4")).says("damaged"));
}

TEST_CASE_FIXTURE(Playing, "with permission, what no GPU decodes plays on the CPU") {
  if (!usesStandIn()) player = "pixelcrypt";
  const std::string source = "ffmpeg -v error -y -f lavfi -i testsrc2=s=96x64:d=0.4";
  must(
      fmt::format("{0} -pix_fmt yuv420p12 -c:v libx265 -x265-params log-level=0 hevc.mp4 && {0} -c:v mpeg4 "
                  "-bf 2 mpeg4.mp4 && "
                  "{0} -vf scale=97:65,gblur=sigma=6 -c:v libvpx-vp9 odd.mp4 && {0} -pix_fmt gray grey.mp4",
                  source));
  for (const std::string clear :
       {"media/ten-bit.mp4", "media/interlaced.mp4", "hevc.mp4", "mpeg4.mp4", "odd.mp4", "grey.mp4"}) {
    INFO(clear);
    encryptWithFfmpeg(*this, "-i " + clear);
    const Outcome outcome = must("rm -rf shown; " + play("encrypted.mp4 --dump shown"));
    CHECK(outcome.says("decoding on the CPU puts the pictures in host memory"));
    CHECK(!outcome.says("damaged"));
    const std::vector<reference::Rgb> found = picturesIn("shown");
    const std::vector<reference::Rgb> wanted = ffmpegsPictures(clear);
    REQUIRE(found.size() == wanted.size());
    // Ten bits are dithered to eight, and FFmpeg stretches the chroma of an odd size.
    for (size_t i = 0; i < found.size(); ++i)
      CHECK(meanDifference(found[i], wanted[i]) < (clear == "odd.mp4" ? 5 : 1.5));
  }

  // The GPU has begun to decode this video by the time that it turns out to be interlaced.
  must(
      fmt::format("{0} -c:v libx264 a.ts && {0} -c:v libx264 -flags +ildct b.ts && cat a.ts b.ts | ffmpeg -v "
                  "error -i - -c copy both.mp4",
                  source));
  encryptWithFfmpeg(*this, "-i both.mp4");
  checkShowsAsFfmpeg("encrypted.mp4", "a.ts", "b.ts");
}

TEST_CASE_FIXTURE(Playing,
                  "a picture whose parameter set is replaced after its slices is neither packed nor shown") {
  const reference::CodedClip clip = reference::encodeH264({130, 70}, 1, "bframes=0");
  const Bytes otherSps =
      h264::parseConfig(reference::encodeH264({132, 70}, 1, "bframes=0").config).parameterSets[0];
  // FFmpeg would move the SPS to the next picture, so it is disguised as filler data until the file is made.
  Bytes filler = otherSps;
  filler[0] = 12;
  Bytes stream;
  const auto add = [&](ByteView nalUnit) {
    append(stream, kStartCode);
    append(stream, nalUnit);
  };
  for (const Bytes& set : h264::parseConfig(clip.config).parameterSets) add(set);
  for (const ByteView nalUnit : nalUnitsIn(clip.samples[0].bytes, 4)) add(nalUnit);
  add(filler);
  write("stream.h264", stream);
  must("ffmpeg -v error -i stream.h264 -c copy filled.mp4");
  protectBothWays("filled.mp4");
  CHECK(shown("encrypted.mp4").size() == 1);

  Bytes file = read("filled.mp4");
  const auto place = std::search(file.begin(), file.end(), filler.begin(), filler.end());
  REQUIRE(place != file.end());
  *place = otherSps[0];
  write("late.mp4", file);
  const char* const refusal = "its parameter sets change after its first slice";
  mustFail("pixelcrypt pack late.mp4 --codec copy -o refused --key key", 3, refusal);
  if (decodesOnCpu()) return;
  // FFmpeg encrypts slice headers, so only the device can tell which parameter sets they name.
  encryptWithFfmpeg(*this, "-i late.mp4");
  mustFail(play("encrypted.mp4"), 3, refusal);
}

TEST_CASE_FIXTURE(Playing, "the stored copy of version 1 plays") {
  must(fmt::format(
      "cat '{0}.key' >>keys; cp '{0}-h264.sealed' sealed; pixelcrypt unpack sealed --key keys -o clear.mp4",
      absolute(dataFile("stored/version-1")).native()));
  checkShowsAsFfmpeg("sealed", "clear.mp4");
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(EncryptedFiles, "a wrong key is noticed before any picture on drivers that give no status" *
                                      doctest::test_suite("apps/pixelcrypt/player:no-status")) {
  if (run(withMockDriver("anv") + "pixelcrypt play cenc/cenc.mp4 --headless --key keys --frames 1")
          .says("no Vulkan device"))
    skipSuite("the mock driver needs llvmpipe");
  write("wrong", viewOf(kKey));
  for (const char* driver : {"anv", "radv-vcn3"}) {
    for (const char* file : {"cenc.mp4", "cbcs-four-slices.mp4"}) {
      const std::string play =
          fmt::format("{}pixelcrypt play cenc/{} --headless --key ", withMockDriver(driver), file);
      must("rm -rf shown; mkdir shown");
      mustFail(play + "wrong --dump shown", 3, "its slice data is malformed");
      CHECK(list("shown").empty());
      CHECK(must(play + "keys").output.empty());
    }
  }
}

}  // namespace pxc::test
