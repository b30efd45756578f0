// pack refuses a damaged source, salvages it when asked, and takes odd sources that are intact.
#include "tests/media/sources.h"
#include "tests/media/warnings.h"

namespace pxc::test {
namespace {

struct Packing : Sources {
  Outcome mustPack(const std::string& arguments) const {
    return must(fmt::format("pixelcrypt pack {} -o sealed --key key --force", arguments));
  }

  void checkIntact(const std::string& name, size_t pictures, bool isH264 = true) const {
    INFO(name);
    for (const std::string& way : {name, isH264 ? "--codec copy - <" + name : "- < <(cat " + name + ")"}) {
      const Outcome outcome = mustPack(way);
      CHECK_MESSAGE(!warnsOfFault(outcome), outcome.output);
      CHECK(pictureCountOf("sealed") == pictures);
    }
  }
};

// A browser's MediaRecorder writes Clusters of unknown size.
Bytes withUnknownClusterSizes(Bytes file) {
  const Bytes id = hex("1f43b675");
  for (auto at = file.begin(); (at = std::search(at, file.end(), id.begin(), id.end())) != file.end();) {
    at += 4;
    const auto length = static_cast<uint8_t>(std::countl_zero(*at) + 1);
    std::fill_n(at, length, 0xff);
    *at = static_cast<uint8_t>(0x1ff >> length);
  }
  return file;
}

}  // namespace

TEST_SUITE_BEGIN("media/damage");

TEST_CASE_FIXTURE(Packing, "a cut or holed source fails and leaves nothing, unless it is to be salvaged") {
  for (const std::string name : {"a.mkv", "a.ts", "a.flv"}) {
    INFO(name);
    make("-c:v libx264 -c:a aac " + name);
    const Bytes whole = read(name);
    const size_t place = offsetOfPacket(name, 40) + 300;
    write("cut", ByteView(whole).first(place));
    write("holed", withHole(whole, place, 3000, Hole::Blank));
    for (const char* codec : {"jpeg", "copy"}) {
      const std::string pack = fmt::format("pixelcrypt pack --codec {} --key key -o out ", codec);
      mustFail(pack + "cut", 3, "cut is cut off");
      mustFail("cat cut | " + pack + "-", 3, "standard input is cut off near 0:01.");
      mustFail(pack + "holed", 3, "; --salvage keeps");
      mustFail("cat holed | " + pack + "-", 3, " 0:01.");

      const Outcome cut = mustPack(fmt::format("cut --codec {} --salvage", codec));
      CHECK((cut.says("warning: cut is cut off near 0:01.") && cut.says("sealed the 40 pictures")));
      CHECK(pictureCountOf("sealed") == 40);
      CHECK(mustPack(fmt::format("holed --codec {} --salvage", codec)).says("warning: holed is damaged "));
      CHECK((pictureCountOf("sealed") >= 55 && pictureCountOf("sealed") < 75));
    }
  }
}

TEST_CASE_FIXTURE(Packing, "damage that only the pictures show is refused too") {
  for (const char* codec : {"jpeg", "copy"}) {
    make("-c:v libx264 -an a.ts");
    write("cut.ts", ByteView(read("a.ts")).first(offsetOfPacket("a.ts", 40) + 3 * size_t{188}));
    mustFail(fmt::format("pixelcrypt pack cut.ts --codec {} --key key -o out", codec), 3,
             "its last picture is incomplete");
  }
  must("ffmpeg -v error -i media/three-seconds.mp4 -c copy -bsf:v 'noise=drop=eq(n\\,1)' lost.mp4");
  for (const std::string codec : {"jpeg", "copy"})
    mustFail("pixelcrypt pack lost.mp4 --key key -o out --codec " + codec, 3,
             "a reference picture is missing");
  mustPack("lost.mp4 --codec copy --salvage");
  CHECK(pictureCountOf("sealed") == 74);

  must("ffmpeg -v error -f lavfi -i testsrc2 -frames 1 a.jpg -frames 1 a.png; head -c 4000 a.jpg >cut.jpg");
  mustFail("pixelcrypt pack cut.jpg --key key -o out", 3, "cut.jpg is ");
  checkIntact("a.jpg", 1, false);
  checkIntact("a.png", 1, false);
}

TEST_CASE_FIXTURE(Packing, "live, padded and joined files are intact") {
  make("-c:a aac a.mkv");
  must(
      "ffmpeg -v error -i a.mkv -c copy -f matroska - >live.mkv -c copy a.ts -c copy a.flv "
      "-c copy -movflags frag_keyframe+empty_moov+skip_trailer fragments.mp4 -c copy a.mp4 "
      "-c copy -f segment -segment_time 1 part%d.ts");
  for (const std::string name : {"a.mkv", "live.mkv", "a.ts", "a.flv", "fragments.mp4"}) {
    must(fmt::format("head -c 70000 /dev/zero | cat {0} - >padded-{0}", name));
    checkIntact("padded-" + name, 75);
  }
  must(
      "seq 1000 | cat a.mp4 - >trailer.mp4; seq 1000 | cat a.mkv - >trailer.mkv; cat part?.ts a.ts "
      ">joined.ts");
  checkIntact("trailer.mp4", 75);
  checkIntact("trailer.mkv", 75);
  checkIntact("joined.ts", 150);

  make("-c:v libvpx -deadline realtime -c:a libopus -f webm - >live.webm");
  write("recorder.webm", withUnknownClusterSizes(read("live.webm")));
  checkIntact("recorder.webm", 75, false);
  make("-c:v mpeg4 -c:a mp2 -f avi - >live.avi");
  checkIntact("live.avi", 75, false);
  make("-c:v mpeg1video -c:a mp2 -f vcd a.mpg");
  checkIntact("a.mpg", 75, false);
  make("-c:a libopus a.ogv && cat a.ogv a.ogv >chained.ogv");
  checkIntact("chained.ogv", 150, false);
}

TEST_CASE_FIXTURE(Packing,
                  "holes in GIF, WMV and MXF are damage, as is a cut GIF, and whole ones are intact") {
  make("-an a.gif");
  make("-s 320x240 -q:v 2 a.wmv");
  make("-q:v 2 a.mxf");
  for (const std::string name : {"a.gif", "a.wmv", "a.mxf"}) {
    INFO(name);
    checkIntact(name, 75, false);
    write("holed", withHole(read(name), read(name).size() / 2, 12000, Hole::Blank));
    mustFail("pixelcrypt pack holed --key key -o out", 3, "holed is damaged");
    mustPack("holed --salvage");
    // FFmpeg's GIF demuxer does not go on after a hole.
    CHECK(pictureCountOf("sealed") >= (name == "a.gif" ? 30 : 55));
  }
  write("cut", ByteView(read("a.gif")).first(offsetOfPacket("a.gif", 40) + 100));
  mustFail("pixelcrypt pack cut --key key -o out", 3, "cut is cut off");
  make("-f asf - >live.wmv");
  checkIntact("live.wmv", 75, false);
  make("-c:v mpeg4 -c:a mp2 -write_index 0 a.nut");
  checkIntact("a.nut", 75, false);
}

TEST_CASE_FIXTURE(Packing, "a piped MP4 whose header comes last is not called damaged") {
  make("-s 320x240 -c:v mjpeg -q 2 -c:a aac long.mp4");
  for (const std::string options : {"", " --salvage"})
    mustFail("cat long.mp4 | pixelcrypt pack - --key key -o out" + options, 1, "header follows its samples");
  make("-s 320x240 -c:v mjpeg -q 2 -c:a aac -movflags faststart first.mp4");
  checkIntact("first.mp4", 75, false);
  make("-c:v libx264 -crf 45 -an short.mp4");
  checkIntact("short.mp4", 75, false);
}

TEST_CASE_FIXTURE(Packing, "a wrong duration is no damage, nor a start in mid-GOP") {
  make("-c:v libx264 -c:a aac a.flv");
  Bytes file = read("a.flv");
  const ByteView field = viewOf("duration");
  // This changes the exponent of the duration, which becomes 49 seconds.
  std::search(file.begin(), file.end(), field.begin(), field.end())[10] += 0x40;
  write("long.flv", file);
  checkIntact("long.flv", 75);

  for (const std::string codec : {"libx264", "mpeg2video"}) {
    make("-sc_threshold 1000000000 -x264-params scenecut=0 -c:v " + codec + " a.ts");
    write("late.ts", ByteView(read("a.ts")).subspan(offsetOfPacket("a.ts", 13) + 100));
    // A copy keeps the pictures before the first key frame, and a rendition cannot.
    checkIntact("late.ts", codec == "libx264" ? 61 : 55, codec == "libx264");
    CHECK(mustPack("late.ts --codec jpeg").says("left out: 6 pictures before the first key frame"));
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
