// pack, play, unpack and info on ordinary and awkward videos, against what FFmpeg makes of them.
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/sandbox.h"

namespace pxc::test {
namespace {

struct Expected {
  const char* name;
  size_t frames;
  Size shown;
  int audioChannels;
  int stream = 0;
};

constexpr std::array kVideos = {
    Expected{"plain.mp4", 50, {320, 180}, 1},          Expected{"three-seconds.mp4", 75, {320, 180}, 0},
    Expected{"four-slices.mp4", 50, {320, 180}, 0},    Expected{"rotated.mp4", 50, {180, 320}, 1},
    Expected{"anamorphic.mp4", 50, {455, 180}, 0},     Expected{"odd-size.mp4", 25, {321, 181}, 0},
    Expected{"edit-list.mp4", 37, {320, 180}, 1},      Expected{"variable-rate.mp4", 16, {320, 180}, 0},
    Expected{"cover-first.mkv", 50, {320, 180}, 1, 1}, Expected{"surround.mp4", 50, {320, 180}, 6},
    Expected{"ten-bit.mp4", 50, {320, 180}, 0},        Expected{"interlaced.mp4", 50, {320, 180}, 0}};

std::string media(const std::string& name) {
  return fmt::format("'{}'", absolute(dataFile("media/" + name)).native());
}

// Only luma is compared, since decoders differ in how they interpolate chroma.
double lumaPsnr(ByteView a, ByteView b) {
  REQUIRE(a.size() == b.size());
  double squares = 1;
  for (size_t i = 0; i < a.size(); i += 3) {
    squares +=
        std::pow(0.299 * (a[i] - b[i]) + 0.587 * (a[i + 1] - b[i + 1]) + 0.114 * (a[i + 2] - b[i + 2]), 2);
  }
  return 10 * std::log10(255.0 * 255 * static_cast<double>(a.size()) / 3 / squares);
}

struct Videos : Sandbox {
  Videos() {
    engine();
    need({"ffmpeg", "ffprobe"});
  }

  void decodeWithFfmpeg(const std::string& input, const Expected& video, int stream,
                        const std::string& folder) const {
    must(
        fmt::format("rm -rf {0}; mkdir {0}; ffmpeg -v error -i {1} -map 0:v:{2} -fps_mode passthrough -vf "
                    "scale={3}:{4}:flags=bilinear "
                    "-pix_fmt rgb24 {0}/%06d.ppm",
                    folder, input, stream, video.shown.width, video.shown.height));
  }

  // Checks that each picture is close to FFmpeg's, and no closer to the one after.
  void checkMatches(const std::string& folder, const Expected& video) const {
    REQUIRE(list(folder).size() == video.frames);
    REQUIRE(list("wanted").size() == video.frames);
    for (size_t i = 1; i <= video.frames; ++i) {
      const reference::Rgb found = picture(folder, i);
      REQUIRE(found.size == video.shown);
      const double quality = lumaPsnr(found.pixels, picture("wanted", i).pixels);
      CHECK(quality > 29);
      if (i < video.frames) CHECK(quality >= lumaPsnr(found.pixels, picture("wanted", i + 1).pixels));
    }
  }

  std::vector<double> frameTimes(const std::string& input, int stream) const {
    std::istringstream lines(
        must(
            fmt::format(
                "ffprobe -v error -select_streams v:{} -show_entries frame=pts_time -of default=nw=1:nk=1 {}",
                stream, input))
            .output);
    std::vector<double> times{std::istream_iterator<double>(lines), {}};
    for (size_t i = times.size(); i-- > 0;) times[i] -= times[0];
    return times;
  }

  size_t playedCount(const std::string& options = "") const {
    must("rm -rf shown; pixelcrypt play sealed --key key --headless --dump shown " + options);
    return list("shown").size();
  }
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/video");

TEST_CASE_FIXTURE(Videos, "each video plays and unpacks to FFmpeg's pictures, at their own times") {
  for (const Expected& video : kVideos) {
    INFO(std::string(video.name));
    pack(video.name);
    decodeWithFfmpeg(media(video.name), video, video.stream, "wanted");
    playedCount();
    checkMatches("shown", video);

    const auto tracks = nlohmann::json::parse(must("pixelcrypt info sealed --json").output).at("tracks");
    CHECK(tracks.at(0).at("shown_width") == video.shown.width);
    CHECK((tracks.size() == 1 ? 0 : tracks.back().at("channels").get<int>()) == video.audioChannels);

    must("pixelcrypt unpack sealed -o clear.mkv --key key --force");
    decodeWithFfmpeg("clear.mkv", video, video.stream, "unpacked");
    checkMatches("unpacked", video);
    const std::vector<double> wanted = frameTimes(media(video.name), video.stream);
    const std::vector<double> found = frameTimes("clear.mkv", video.stream);
    REQUIRE(found.size() == wanted.size());
    for (size_t i = 0; i < found.size(); ++i) CHECK(std::abs(found[i] - wanted[i]) < 0.0015);
  }
}

TEST_CASE_FIXTURE(Videos, "colour is right for each matrix and range") {
  for (const char* name : {"bt601.mp4", "bt709.mp4", "full-range.mp4"}) {
    pack(name);
    REQUIRE(playedCount() == 25);
    Bytes wanted;
    for (int i = 0; i < 320 * 180; ++i) append(wanted, hex("c03020"));
    for (size_t i = 1; i <= 25; ++i)
      CHECK(reference::largestDifference(picture("shown", i).pixels, wanted) <= 4);
  }
}

TEST_CASE_FIXTURE(Videos, "unpack keeps the audio's samples and the rotation in an MP4") {
  pack("rotated.mp4");
  must("pixelcrypt unpack sealed -o clear.mp4 --key key");
  CHECK((std::filesystem::status(path("clear.mp4")).permissions() & std::filesystem::perms::all) ==
        std::filesystem::perms(0600));
  decodeWithFfmpeg(media("rotated.mp4"), kVideos[3], 0, "wanted");
  decodeWithFfmpeg("clear.mp4", kVideos[3], 0, "unpacked");
  checkMatches("unpacked", kVideos[3]);
  const auto audio = [&](const std::string& input) {
    return must(fmt::format("ffmpeg -v error -i {} -map a -t 1.9 -f md5 -", input)).output;
  };
  CHECK(audio("clear.mp4") == audio(media("rotated.mp4")));
  mustFail("pixelcrypt unpack sealed -o clear.webm --key key", 2, ".mkv");
}

TEST_CASE_FIXTURE(Videos, "other containers, codecs and pipes") {
  const std::string source = "ffmpeg -v error -y -f lavfi -i testsrc2=s=96x64:d=1 ";
  const std::string audio = "-f lavfi -i sine=d=1 ";
  for (const auto& [name, options] : std::vector<std::pair<std::string, std::string>>{
           {"a.webm", audio + "-c:v libvpx -c:a libopus"},
           {"b.ts", audio + "-c:a mp2"},
           {"c.avi", audio + "-c:v mpeg4 -bf 2 -c:a pcm_s16le"},
           {"d.gif", ""},
           {"e.h264", ""},
           {"f.mov", audio + "-c:v png -c:a alac"},
           {"g.mkv", audio + "-c:v ffv1 -pix_fmt gray -c:a flac"},
           {"h.ogv", audio + "-c:a libvorbis"},
           {"i.vob", audio + "-ar 48000 -c:a pcm_dvd"},
           {"j.wmv", audio},
           {"name: with spaces.mkv", ""}}) {
    const std::string shownName = name;
    INFO(shownName);
    must(fmt::format("{}{} 'file:{}' && pixelcrypt pack --codec jpeg '{}' -o sealed --key key --force",
                     source, options, name, name));
    CHECK(playedCount() == 25);
    must(
        "pixelcrypt unpack sealed -o clear.mkv --key key --force && ffmpeg -v error -xerror -i clear.mkv -f "
        "null -");
  }
  must("cat b.ts b.ts | pixelcrypt pack --codec jpeg - -o - --key key | cat >sealed");
  CHECK(playedCount() == 50);
  CHECK(playedCount("--start 1.5") < 16);
  must("ffmpeg -v error -f lavfi -i testsrc2=s=48x80:d=1 tall.h264 && cat e.h264 tall.h264 >both.h264");
  must("pixelcrypt pack --codec jpeg both.h264 -o sealed --key key --force");
  CHECK(playedCount() == 50);
  CHECK(picture("shown", 26).size == Size{48, 80});
}

TEST_CASE_FIXTURE(
    Videos, "tracks stay together in joined recordings, and where the audio far outlasts the pictures") {
  const auto packetTimes = [&](const char* streams) {
    std::istringstream lines(
        must(fmt::format("ffprobe -v quiet {} -show_entries packet=pts_time -of default=nw=1:nk=1 sealed",
                         streams))
            .output);
    return std::vector<double>{std::istream_iterator<double>(lines), {}};
  };
  must(
      "ffmpeg -v error -f lavfi -i testsrc2=s=64x48:d=3 -f lavfi -i sine=d=2 part.ts && cat part.ts part.ts "
      "part.ts >joined.ts");
  must("pixelcrypt pack --codec jpeg joined.ts -o sealed --key key");
  const std::vector<double> audio = packetTimes("-select_streams 1");
  CHECK(std::abs(audio.at(audio.size() - 2) - 8) < 0.15);
  CHECK(std::abs(
            nlohmann::json::parse(must("pixelcrypt info sealed --json").output).at("duration").get<double>() -
            9) < 0.1);
  CHECK(playedCount("--start 8.5") > 10);

  must(
      "ffmpeg -v error -f lavfi -i testsrc2=s=64x48:d=1 -f lavfi -i anullsrc=r=96000:d=40 -c:a pcm_s32le "
      "long.mkv");
  must("pixelcrypt pack --codec jpeg long.mkv -o sealed --key key --force");
  const std::vector<double> all = packetTimes("");
  CHECK((all.size() > 100 && std::is_sorted(all.begin(), all.end())));
}

TEST_CASE_FIXTURE(Videos, "audio that a container cannot hold is unpacked as its samples") {
  must("ffmpeg -v error -f lavfi -i testsrc2=s=64x48:d=1 -f lavfi -i sine=d=1:r=48000 -c:a pcm_dvd disc.vob");
  must("pixelcrypt pack --codec jpeg disc.vob -o sealed --key key");
  const auto samples = [&](const std::string& name) {
    return must("ffmpeg -v error -i " + name + " -map a -f md5 -").output;
  };
  for (const std::string name : {"clear.mkv", "clear.mov", "clear.avi"}) {
    must("pixelcrypt unpack sealed --key key -o " + name);
    CHECK(samples(name) == samples("disc.vob"));
  }
  mustFail("pixelcrypt unpack sealed --key key -o clear.mp4", 2, "pcm_dvd");
}

TEST_CASE_FIXTURE(Videos, "play starts on the picture for --start, and stops after --frames") {
  pack("plain.mp4");
  playedCount();
  must("mv shown all");
  for (const auto& [start, first] :
       {std::pair{"0.01", 1}, {"0.52", 14}, {"1", 26}, {"1.239", 31}, {"0:01.239", 31}, {"1.99", 50}}) {
    const std::string shownStart = start;
    INFO(shownStart);
    CHECK(playedCount(fmt::format("--start {}", start)) == 51 - first);
    CHECK(picture("shown", 1).pixels == picture("all", first).pixels);
  }
  CHECK(playedCount("--frames 010") == 10);
  mustFail("pixelcrypt play sealed --key key --headless --dump shown", 1, "--force");
  mustFail("pixelcrypt play sealed --key key --headless --start 2", 2, "past the end");
  mustFail("pixelcrypt play sealed --key key --headless --start nan", 2, "--start");
  mustFail("pixelcrypt play sealed --key key --headless --start 1,5", 2, "such as 90 or 1.5");
  mustFail("pixelcrypt play sealed --key key --headless --frames 0", 2, "whole number from 1");
  mustFail("env -u DISPLAY -u WAYLAND_DISPLAY pixelcrypt play sealed --key key", 1, "--headless");
}

TEST_CASE_FIXTURE(Videos, "JPEG pictures replace only the main video, and pack refuses what it cannot seal") {
  write("words.srt", viewOf("1\n00:00:00,000 --> 00:00:01,000\nHello\n"));
  must(
      fmt::format("ffmpeg -v error -i {} -i words.srt -map 0 -map 0:a -map 1 -c copy -metadata:s:a:1 "
                  "title=$'Second\\e[2J' many.mkv",
                  media("plain.mp4")));
  const Outcome outcome = must("pixelcrypt pack --codec jpeg many.mkv -o sealed --key key");
  CHECK(outcome.says("kept without loss: audio (aac), audio (aac, Second\\x1b[2J), subtitles (subrip)"));
  CHECK(outcome.says("replaced: video (h264), by JPEG"));
  CHECK(must(fmt::format("pixelcrypt pack --quality 50 {} -o cover --key key", media("cover-first.mkv")))
            .says("kept without loss: video (mjpeg), audio"));

  write("wide.y4m", viewOf("YUV4MPEG2 W8200 H8200 F25:1 C420jpeg\n"));
  mustFail("pixelcrypt pack --codec jpeg wide.y4m -o out --key key", 1, "past the limit of 8192");
  mustFail("pixelcrypt pack --codec jpeg words.srt -o out --key key", 1, "no video");
  mustFail("pixelcrypt pack --codec jpeg sealed -o out --key key", 1, "sealed already");
  mustFail("pixelcrypt pack --codec jpeg missing.mp4 -o out --key key", 1, "No such file");
  mustFail("pixelcrypt pack many.mkv -o out --key key --quality 0", 2, "--quality");
  mustFail("pixelcrypt play many.mkv --key key --headless", 1, "not a sealed file");
  mustFail("ulimit -f 200; pixelcrypt pack --codec jpeg many.mkv -o out --key key", 1, "File too large");
  mustFail("pixelcrypt pack --codec jpeg many.mkv -o /dev/full --key key", 1, "No space left");
  // A file size limit would kill lavapipe, whose memory is a file.
  must("ln -s /dev/full full.mkv");
  mustFail("pixelcrypt unpack sealed -o full.mkv --key key", 1, "No space left");
}

TEST_SUITE_END();

}  // namespace pxc::test
