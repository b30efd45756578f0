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
  CHECK(!pack("cut.mp4").says("warning"));
  CHECK(run("grep -c -e secret -e moov sealed").output == "0\n");
  unpack("clear.MP4");
  CHECK(read("clear.MP4") == file);
  must("pixelcrypt play sealed --key key --headless --dump shown");
  CHECK(list("shown").size() == checksumsOf("cut.mp4").size());
  CHECK(unpack("clear.mov").says("only a .mp4 file"));

  // The remainder comes last.
  write("sealed", withHole(read("sealed"), read("sealed").size() - kKiB, 1, Hole::Removed));
  mustFail("pixelcrypt unpack sealed --key key -o holed.mp4", 3, "--salvage");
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

TEST_CASE_FIXTURE(Original, "Matroska keeps its rotation, cropping, editions and repeated tags") {
  const auto chapter = [](const char* title, const std::string& nested = "") {
    return fmt::format(
        "<ChapterAtom><ChapterTimeStart>00:00:00.2</ChapterTimeStart><ChapterDisplay><ChapterString>{}"
        "</ChapterString></ChapterDisplay>{}</ChapterAtom>",
        title, nested);
  };
  write("chapters.xml", viewOf(fmt::format("<?xml "
                                           "version='1.0'?><Chapters><EditionEntry>{}</"
                                           "EditionEntry><EditionEntry>{}</EditionEntry></Chapters>",
                                           chapter("Outer", chapter("Inner secret")), chapter("Other cut"))));
  write("tags.xml",
        viewOf("<?xml version='1.0'?><Tags><Tag><Simple><Name>ACTOR</Name><String>One</String></Simple>"
               "<Simple><Name>ACTOR</Name><String>Two</String></Simple></Tag></Tags>"));
  make("-t 0.4 -c:v libx264 -c:a flac plain.mkv");
  must(
      "mkvmerge -q -o film.mkv --chapters chapters.xml --global-tags tags.xml --attach-file tags.xml "
      "--projection-pose-roll 0:90 "
      "--cropping 0:2,4,6,8 --language 1:pt-BR plain.mkv");
  CHECK(!pack("film.mkv").says("warning"));
  CHECK(run("grep -c secret sealed").output == "0\n");
  unpack("clear.mkv");
  const auto headerOf = [&](const std::string& file) {
    return must(fmt::format("mkvextract {0} chapters - && mkvextract {0} tags - && mkvmerge -J {0} | "
                            "grep -E 'cropping|projection|ietf|segment_uid|\"tags.xml'",
                            file))
        .output;
  };
  const std::string header = headerOf("film.mkv");
  for (const char* text : {"Inner secret", "Other cut", "One", "2,4,6,8", "pose_roll\": 90", "pt-BR"})
    REQUIRE(header.find(text) != std::string::npos);
  CHECK(headerOf("clear.mkv") == header);
  CHECK(checksumsOf("clear.mkv", "-map 0:V -map 0:a") == checksumsOf("film.mkv", "-map 0:V -map 0:a"));
  must("mkvextract clear.mkv cues 0:cues.txt && grep -q cluster_position cues.txt");
  CHECK(unpack("- >piped").says("only a .mkv or .webm file"));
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
