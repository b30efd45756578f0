// What FFmpeg does not read of a container comes back too, or a warning names it.
#include "media/mp4/headers.h"
#include "media/unpacking/sample_entry.h"
#include "tests/media/sources.h"

namespace pxc::test {
namespace {

struct Original : Sources {
  Original() { engine(); }

  Outcome pack(const std::string& file) const {
    return must("pixelcrypt pack -o sealed --key key --force " + file);
  }
  Outcome unpack(const std::string& file) const {
    return must("pixelcrypt unpack sealed --key key --force -o " + file);
  }
};

}  // namespace

TEST_SUITE_BEGIN("media/original");

TEST_CASE_FIXTURE(Original, "an MP4 comes back byte for byte, with what its edit list cuts out or repeats") {
  make("-metadata:s:a title=secret cut.mp4");
  // This shows 0.4 seconds from 2.5 on, and then the same part of the first second twice.
  media::editTracks("file:" + path("cut.mp4").native(), [](std::vector<Bytes>& traks) {
    for (Bytes& trak : traks) {
      const uint64_t second = readBigEndian(mp4::requireBox(trak, "mdia/mdhd").subspan(12, 4));
      Bytes list = {0, 0, 0, 0, 0, 0, 0, 3};
      for (const uint64_t start : {second * 5 / 2, second / 5, second / 5}) {
        for (const uint64_t field : std::initializer_list<uint64_t>{400, start, 0x10000})
          appendBigEndian(list, field, 4);
      }
      trak = mp4::withBox(mp4::withBox(trak, "edts/elst", list), "udta/name", viewOf("A secret name"));
    }
  });
  Bytes file = read("cut.mp4");
  append(file, mp4::boxOf("uuid", {hex("be7acfcb97a942e89c71999491e3afac"),
                                   viewOf("<x:xmpmeta>secret</x:xmpmeta>")}));
  write("cut.mp4", file);
  // Each edit shows 10 of the 75 pictures, and two show the same.
  CHECK(pack("cut.mp4").says("edit list trims away (55 pictures)"));
  CHECK(run("grep -c -e secret -e moov sealed").output == "0\n");
  unpack("clear.MP4");
  CHECK(read("clear.MP4") == file);
  must("pixelcrypt play sealed --key key --headless --dump shown");
  CHECK(list("shown").size() == checksumsOf("cut.mp4").size());
  CHECK(unpack("clear.mov").says("only a .mp4 file"));

  CHECK(!pack("cut.mp4 --codec jpeg").says("trims away"));
}

TEST_CASE_FIXTURE(Original, "damage to the remainder fails, and salvaging warns of it") {
  make("-t 0.4 -c:v libx264 a.mp4");
  Bytes file = read("a.mp4");
  append(file, mp4::boxOf("free", {Bytes(kMiB / 2)}));
  write("a.mp4", file);
  CHECK(!pack("a.mp4").says("warning"));
  CHECK(!unpack("clear.mp4 --salvage").says("damaged"));
  write("sealed", withHole(read("sealed"), kMiB / 4, 1, Hole::Noise));
  mustFail("pixelcrypt unpack sealed --key key -o holed.mp4", 3, "--salvage");
  CHECK(unpack("clear.mp4 --salvage").says("sealed is damaged: a part of the source's container is lost"));
  CHECK(checksumsOf("clear.mp4") == checksumsOf("a.mp4"));
}

TEST_CASE_FIXTURE(Original, "fragments and a rendition's source come back too, and a pipe gets a warning") {
  make("-t 0.4 -c:v mpeg4 -c:a mp3 -movflags frag_every_frame+empty_moov -f mov camera.insv");
  CHECK(pack("camera.insv").says("added for playing"));
  for (const char* name : {"clear.insv", "clear.mov"}) {
    unpack(name);
    CHECK(read(name) == read("camera.insv"));
  }
  CHECK(pack("- < <(cat camera.insv)")
            .says("will not give back anything that FFmpeg does not read, such as XMP"));
}

TEST_CASE_FIXTURE(Original,
                  "Matroska comes back byte for byte, and its frames and attachments are sealed once") {
  write("tags.xml",
        viewOf("<?xml version='1.0'?><Tags><Tag><Simple><Name>ACTOR</Name><String>A secret</String></Simple>"
               "<Simple><Name>ACTOR</Name><Binary>AAEC</Binary></Simple></Tag></Tags>"));
  write("words.vtt", viewOf("WEBVTT\n\nNOTE secret\n\n00:00.100 --> 00:00.300\nWords\n"));
  write("font.bin", randomBytes(100 * kKiB, 1));
  make(
      "-t 1 -map 0 -map 1 -map 1 -map 0 -c:v:0 libx264 -c:v:1 prores -c:a:0 wavpack -c:a:1 ac3 -b:a:1 640k "
      "plain.mkv");
  // mkvmerge laces the audio and compresses the cues. ProRes and WavPack are stored without their headers.
  must(
      "mkvmerge -q -o film.mkv --global-tags tags.xml --attach-file tags.xml --attach-file font.bin "
      "--projection-pose-roll 0:90 --cropping 0:2,4,6,8 plain.mkv --compression 0:zlib words.vtt");
  CHECK(!pack("film.mkv").says("warning"));
  CHECK(run("grep -c secret sealed").output == "0\n");
  CHECK(read("sealed").size() < read("film.mkv").size() + 12 * kKiB);
  unpack("clear.mkv");
  CHECK(read("clear.mkv") == read("film.mkv"));
  const Outcome piped = unpack("- >piped");
  CHECK((piped.says("only a .mkv file") && !piped.says(".mov keep it")));
}

TEST_CASE_FIXTURE(Original, "a WebM of many blocks comes back, with its remainder sealed among them") {
  must(
      "ffmpeg -v error -f lavfi -i testsrc=64x64:1:15 -f lavfi -i sine=d=15:r=8000 -c:v libvpx -c:a libopus "
      "-frame_duration 2.5 -compression_level 0 a.webm");
  pack("a.webm");
  for (const char* name : {"clear.webm", "clear.mkv"}) {
    unpack(name);
    CHECK(read(name) == read("a.webm"));
  }
  CHECK(!unpack("clear.webm --salvage").says("authentic"));
  must("pixelcrypt play sealed --key key --headless --dump shown");
  CHECK(list("shown").size() == 15);
}

TEST_CASE_FIXTURE(Original, "a transport stream keeps its programmes") {
  make(
      "-t 0.4 -map 0 -map 1 -map 1 -c:v libx264 -program title=Film:program_num=7:st=0:st=1 -program "
      "title=Radio:program_num=9:st=2 a.ts");
  CHECK(pack("a.ts").says("will not give back the mpegts container's own fields"));
  unpack("clear.ts");
  const std::string probe =
      "ffprobe -v error -of csv -show_entries program=program_num:program_tags:program_stream=index ";
  CHECK(must(probe + "clear.ts").output == must(probe + "a.ts").output);
}

TEST_CASE_FIXTURE(Original, "an endless cue ends with the video in an MP4, and a pipe is refused by name") {
  write("words.srt", viewOf("1\n00:00:00,500 --> 999:00:00,000\nEndless\n"));
  make("-c:v libx264 -an plain.mkv");
  must("mkvmerge -q -o a.mkv plain.mkv words.srt");
  pack("a.mkv");
  CHECK(unpack("clear.mp4").says("so it ends with the video"));
  CHECK(must("ffmpeg -v error -i clear.mp4 -f srt -").says("00:00:00,500 --> 00:00:03,000"));
  must("mkfifo pipe.mov");
  mustFail("pixelcrypt unpack sealed --key key -o pipe.mov 3<>pipe.mov", 2, "pipe.mov is a pipe");
}

TEST_SUITE_END();

}  // namespace pxc::test
