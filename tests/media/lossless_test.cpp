// What goes into pack comes out of unpack. FFmpeg says what is in both files.
#include "media/mp4/headers.h"
#include "media/mp4/kept_boxes.h"
#include "media/unpacking/sample_entry.h"
#include "tests/media/sources.h"

namespace pxc::test {
namespace {

struct Lossless : Sources {
  Lossless() { engine(); }

  std::string packetsOf(const std::string& file, const char* times = "pts_time,") const {
    return must(fmt::format(
                    "ffprobe -v error -show_data_hash md5 -of default=nw=1 -show_entries "
                    "packet=stream_index,{}flags,data_hash {} | tr '\\n' ' ' | sed 's/stream_index/\\n/g' | "
                    "sort -s -k1,1",
                    times, file))
        .output;
  }

  std::string metadataOf(const std::string& file) const {
    return must(
               "ffprobe -v error -show_data_hash md5 -show_chapters -show_entries format_tags:stream_tags:"
               "stream_disposition:stream_side_data:stream=codec_name,codec_tag_string,extradata_hash,width,"
               "height,"
               "sample_aspect_ratio,field_order,color_range,color_space,color_transfer,color_primaries,"
               "channel_layout " +
               file + " | grep -viE '^(id|TAG:(encoder|duration|.*brand.*|minor_version|vendor_id))='")
        .output;
  }

  // Returns what pack says.
  Outcome roundTrip(const std::string& file, const std::string& clear) const {
    Outcome packed = must(fmt::format("pixelcrypt pack {} -o sealed --key key --force", file));
    // MP4 and Matroska would come back byte for byte, which media/original checks. Salvaging writes it anew.
    const Outcome unpacked = must(fmt::format("pixelcrypt unpack sealed -o {} --key key --force {}", clear,
                                              packed.says("every other byte") ? "--salvage" : ""));
    CHECK_MESSAGE((!unpacked.says("left out") && !unpacked.says("converted")), unpacked.output);
    return packed;
  }

  // Returns the worst picture's PSNR against what FFmpeg makes of the source.
  double worstPsnrOfPlaying(const std::string& source, const std::string& filters, size_t count) const {
    must("rm -rf shown; pixelcrypt play sealed --key key --headless --dump shown");
    CHECK(list("shown").size() == count);
    const auto lines =
        linesOf(fmt::format("ffmpeg -v error -i shown/%06d.ppm -i {} -lavfi "
                            "'[0]format=gray,settb=1,setpts=N[a];[1:v]{}format=rgb24,"
                            "format=gray,settb=1,setpts=N[b];[a][b]psnr=f=-' -f null - | sed 's/.*psnr_y://; "
                            "s/inf/99/' | sort -n",
                            source, filters));
    return std::stod(lines.at(0));
  }

  void makeFilm() const {
    write("words.srt", viewOf("1\n00:00:00,500 --> 00:00:01,500\nGrüße, <i>secret</i> words\n\n"
                              "2\n00:00:01,000 --> 00:00:02,500\nOverlapping\n"));
    write("chapters.txt",
          viewOf(";FFMETADATA1\ntitle=A secret title\nMOOD=calm\n[CHAPTER]\nTIMEBASE=1/1000\nSTART=0\n"
                 "END=1000\ntitle=First secret\n[CHAPTER]\nTIMEBASE=1/1000\nSTART=1000\nEND=3000\n"
                 "title=第二\n"));
    write("font.ttf", randomBytes(kMiB + 5, 3));
    must("ffmpeg -v error -f lavfi -i color=red:s=32x32 -frames 1 cover.png");
    encode(
        "-i words.srt -i chapters.txt -map 0 -map 1 -map 1 -map 2 -map 2 -map_metadata 3 -c:v libx264 -c:a:0 "
        "aac "
        "-c:a:1 libopus -c:s:0 srt -c:s:1 ass -metadata:s:a:0 language=eng -metadata:s:a:1 language=fre "
        "-metadata:s:a:1 title='A secret commentary' -disposition:a:0 0 -disposition:a:1 default+comment "
        "-disposition:s:1 forced -attach font.ttf -metadata:s:t:0 mimetype=font/ttf -attach cover.png "
        "-metadata:s:t:1 mimetype=image/png film.mkv");
  }

  void encode(const std::string& output) const {
    must("ffmpeg -v error -y -f lavfi -i testsrc2=s=96x64:d=3 -f lavfi -i sine=d=3:r=48000 " + output);
  }
};

}  // namespace

TEST_SUITE_BEGIN("media/lossless");

TEST_CASE_FIXTURE(Lossless,
                  "every track, tag, chapter and attachment comes back, and none shows in the clear") {
  makeFilm();
  const Outcome packed = roundTrip("film.mkv", "clear.mkv");
  CHECK(packed.says(
      "audio (opus, fre, A secret commentary), subtitles (subrip), subtitles (ass), 2 chapters, 2 att"));
  CHECK(!packed.says("added"));
  CHECK(packetsOf("clear.mkv") == packetsOf("film.mkv"));
  CHECK(metadataOf("clear.mkv") == metadataOf("film.mkv"));
  CHECK(run("grep -ci -e secret -e font.ttf -e x264 sealed").output == "0\n");
  CHECK(must("pixelcrypt info sealed").says("opus, 48000 Hz, 1 channel, fre (--audio 2)"));
  must("pixelcrypt play sealed --key key --headless --start 2");

  // MP4 has subtitles of its own kind, and no place for a font.
  const Outcome other = must("pixelcrypt unpack sealed -o clear.mp4 --key key");
  CHECK(other.says("left out: attachment (font.ttf), which mp4 cannot hold; end the output's name in .mkv"));
  CHECK(must("ffmpeg -v error -i clear.mp4 -map s:0 -f srt -").says("Grüße, <i>secret</i> words"));
  CHECK(metadataOf("clear.mp4").find("第二") != std::string::npos);
}

TEST_CASE_FIXTURE(Lossless, "a damaged attachment fails, and salvaging keeps the rest") {
  makeFilm();
  must("pixelcrypt pack film.mkv -o sealed --key key");
  write("holed", withHole(read("sealed"), kMiB / 2, 1, Hole::Noise));
  mustFail("pixelcrypt unpack holed -o clear.mkv --key key", 3, "(description) failed authentication");
  CHECK(must("pixelcrypt unpack holed -o clear.mkv --key key --salvage").says("an attachment is damaged"));
  CHECK(checksumsOf("clear.mkv", "-map 0:V -c copy") == checksumsOf("film.mkv", "-map 0:V -c copy"));
}

TEST_CASE_FIXTURE(Lossless, "a phone's video keeps its rotation, HDR, time code and location") {
  encode(
      "-s 160x144 -frames:v 6 -t 0.24 -c:v libx265 -pix_fmt yuv420p10 -tag:v hvc1 -color_primaries bt2020 "
      "-color_trc smpte2084 -colorspace bt2020nc -x265-params log-level=none:max-cll=1500,300 upright.mov");
  must(
      "ffmpeg -v error -i upright.mov -c copy -metadata:s:v rotate=90 -timecode 01:02:03:04 -movflags "
      "use_metadata_tags+write_colr -metadata com.apple.quicktime.location.ISO6709=+48.85+002.29/ phone.mov");
  roundTrip("phone.mov", "clear.mov");
  CHECK(packetsOf("clear.mov") == packetsOf("phone.mov"));
  CHECK(metadataOf("clear.mov") == metadataOf("phone.mov"));
  CHECK(run("grep -c 48.85 sealed").output == "0\n");
}

TEST_CASE_FIXTURE(Lossless, "an MP4 keeps its time code, and its sample entry's boxes") {
  encode("-t 0.4 -timecode 01:02:03:04 a.mp4");
  // FFmpeg knows nothing of a spatial video's box.
  must("LC_ALL=C sed -i s/pasp/vexu/ a.mp4");
  roundTrip("a.mp4", "clear.mp4");
  CHECK(packetsOf("clear.mp4") == packetsOf("a.mp4"));
  CHECK(must("ffprobe clear.mp4").says("01:02:03:04"));
  must("grep -q vexu clear.mp4");
}

TEST_CASE_FIXTURE(Lossless, "an edit list's cuts stay where they were, in the pictures and the audio") {
  must(
      "ffmpeg -v error -f lavfi -i testsrc2=s=96x64:d=9 -f lavfi -i anoisesrc=d=9:r=48000 -g 50 "
      "-sc_threshold 0 cut.mp4");
  // This shows the first 0.48 seconds, and then 0.8 from 5.52 on.
  media::editTracks("file:" + path("cut.mp4").native(), [](std::vector<Bytes>& traks) {
    for (Bytes& trak : traks) {
      const uint64_t start = readBigEndian(mp4::requireBox(trak, "edts/elst").subspan(12, 4));
      const uint64_t timescale = readBigEndian(mp4::requireBox(trak, "mdia/mdhd").subspan(12, 4));
      Bytes list;
      for (const uint64_t field : std::initializer_list<uint64_t>{0, 2, 480, start, 0x10000, 800,
                                                                  start + timescale * 552 / 100, 0x10000})
        appendBigEndian(list, field, 4);
      trak = mp4::withTrackDuration(mp4::withBox(trak, "edts/elst", list), 1280);
    }
  });
  const auto shownIn = [&](const std::string& file) {
    return must("ffmpeg -v error -i " + file + " -an -f framemd5 -").output;
  };
  const auto heardIn = [&](const std::string& file) {
    return must(
               "ffprobe -v error -select_streams a -show_data_hash md5 -of csv -show_entries "
               "packet=pts_time,flags,data_hash " +
               file + " | grep K_ | cut -d, -f2,4- | tail -n 20")
        .output;
  };
  roundTrip("cut.mp4", "clear.mp4");
  CHECK(shownIn("clear.mp4") == shownIn("cut.mp4"));
  CHECK(heardIn("clear.mp4") == heardIn("cut.mp4"));
  must("pixelcrypt unpack sealed -o clear.mkv --key key");
  CHECK(std::stod(must("ffprobe -v error -show_entries format=duration -of csv=p=0 clear.mkv").output) ==
        doctest::Approx(1.3).epsilon(0.05));
  CHECK(worstPsnrOfPlaying("cut.mp4", "", 32) > 33);
}

TEST_CASE_FIXTURE(Lossless, "a phone's timed metadata comes back with its sample entry and its reference") {
  // FFmpeg writes only time codes as data, so that track is disguised. The video refers to it.
  encode("-t 0.4 -timecode 01:02:03:04 phone.mov");
  must("LC_ALL=C sed -i s/tmcd/mebx/g phone.mov");
  const auto boxesOf = [&](const char* name) {
    const Bytes file = read(name);
    const ByteView trak = mp4::boxesIn(mp4::requireBox(file, "moov")).at(3).body;
    return toHex(mp4::requireBox(trak, "mdia/hdlr")) + toHex(mp4::requireBox(trak, "mdia/minf/stbl/stsd"));
  };
  for (const char* clear : {"clear.mov", "clear.mp4"}) {
    CHECK(!roundTrip("phone.mov", clear).says("warning"));
    CHECK(packetsOf(clear) == packetsOf("phone.mov"));
    CHECK(boxesOf(clear) == boxesOf("phone.mov"));
  }

  const Bytes trak = mp4::boxOf("mdia", {});
  const Bytes kept =
      hex("0000001874726566"
          "0000001063647363"
          "0000000000000005"
          "0000000868646c72"
          "0000000873747364");
  CHECK(toHex(mp4::requireBox(mp4::withKeptBoxes(trak, kept, {{5, 2}}), "tref/cdsc")) == "00000002");
}

TEST_CASE_FIXTURE(Lossless,
                  "pictures that the GPU path lacks are kept, and get a rendition that looks the same") {
  struct Case {
    const char* file;
    const char* options;
    const char* added;
    const char* filters = "";
    size_t count = 10;
  };
  for (const Case& each :
       {Case{"a.webm", "-vf scale=97:65,setsar=1 -c:v libvpx-vp9 -deadline realtime",
             "video (h264), because the GPU path lacks vp9",
             "format=yuv444p,pad=98:66,fillborders=right=1:bottom=1,"},
        {"b.ts", "-c:v mpeg2video -flags +ildct+ilme -bf 2 -q 2", "deinterlaced video (h264)", "bwdif,", 20},
        {"c.mov", "-vf scale=48:32 -c:v prores -c:a pcm_s24le", "video (jpeg)"}}) {
    const std::string file = each.file;
    INFO(file);
    encode(fmt::format("-t 0.4 {} {}", each.options, file));
    CHECK(roundTrip(file, "clear" + file).says(each.added));
    CHECK(packetsOf("clear" + file, "") == packetsOf(file, ""));
    CHECK(worstPsnrOfPlaying(file, each.filters, each.count) > 33);
  }
}

TEST_CASE_FIXTURE(Lossless,
                  "a video that becomes interlaced part way gets a rendition, or from a pipe a warning") {
  encode("-t 0.4 -an -c:v libx264 a.ts");
  encode("-t 0.4 -an -vf scale=128:96,setsar=1 -c:v libx264 -flags +ildct b.ts && cat a.ts b.ts >joined.ts");
  CHECK(roundTrip("joined.ts", "clear.ts").says("added for playing: deinterlaced"));
  CHECK(packetsOf("clear.ts", "") == packetsOf("joined.ts", ""));
  must("pixelcrypt play sealed --key key --headless --dump shown");
  CHECK(list("shown").size() == 30);
  CHECK(picture("shown", 30).size == Size{128, 96});

  CHECK(roundTrip("- < <(cat joined.ts)", "clear.ts").says("only with --allow-unprotected"));
  CHECK(packetsOf("clear.ts", "") == packetsOf("joined.ts", ""));
}

TEST_CASE_FIXTURE(Lossless, "a track that appears part way is kept") {
  must(
      "ffmpeg -v error -f lavfi -i color=s=16x16:r=5:d=60 -itsoffset 30 -f lavfi -i sine=d=1:r=48000 -c:a "
      "ac3 late.vob");
  CHECK(must("cat late.vob | pixelcrypt pack - -o piped --key key")
            .says("left out: audio (ac3), which begins part way"));
  CHECK(roundTrip("late.vob", "clear.mkv").says("video (mpeg2video), audio (ac3)"));
  const auto audioOf = [this](const char* file) {
    return must(fmt::format("ffmpeg -v error -analyzeduration 100M -i {} -map a -c copy -f md5 -", file))
        .output;
  };
  CHECK(audioOf("clear.mkv") == audioOf("late.vob"));
}

TEST_CASE_FIXTURE(Lossless, "tracks that begin after FFmpeg's first look keep their formats and times") {
  const std::string start =
      "ffmpeg -v error -f lavfi -i sine=d=12:r=8000 -itsoffset 10 -f lavfi -i testsrc2=s=64x64:r=10:d=2 ";
  must(start +
       "-itsoffset 10 -f lavfi -i sine=d=1 -map 0 -map 1 -map 2 -c:a aac -c:v libx264 -fps_mode passthrough "
       "late.ts");
  CHECK(roundTrip("late.ts", "clear.mkv").says("video (h264), audio (aac), audio (aac)"));
  const char* const probe = "-analyzeduration 100M -i ";
  for (const char* track : {"v -fps_mode passthrough", "a:1"}) {
    const auto digestOf = [&](const char* file) {
      return must(fmt::format("ffmpeg -v error {}{} -map {} -f md5 -", probe, file, track)).output;
    };
    CHECK(digestOf("clear.mkv") == digestOf("late.ts"));
  }
  // FFmpeg now has to guess the decoding times of pictures that it has not seen reordered.
  roundTrip("clear.mkv", "again.mkv");
  CHECK(packetsOf("again.mkv") == packetsOf("clear.mkv"));
}

TEST_CASE_FIXTURE(Lossless,
                  "an image comes back as it was, and a container that cannot hold it says what does") {
  encode("-frames:v 1 a.webp");
  roundTrip("a.webp", "clear.webp");
  CHECK(read("clear.webp") == read("a.webp"));
  for (const std::string name : {"clear.mp4", "clear.h264"})
    mustFail("pixelcrypt unpack sealed --key key -o " + name, 2, "end the output's name as the source's");
}

TEST_CASE_FIXTURE(Lossless, "Dolby Vision keeps its record and its sample entry") {
  must("pixelcrypt unpack awkward/dolby-vision-5.mp4 -o a.mp4 --key awkward/test.key");
  const std::string record = "ffprobe -v error -select_streams v -show_entries stream_side_data ";
  for (const std::string clear : {"clear.mp4", "clear.mov"}) {
    roundTrip("a.mp4", clear);
    const Outcome probed = must("ffprobe " + clear);
    CHECK((probed.says("(dvh1 /") && probed.says("DOVI configuration record")));
    CHECK(must(record + clear).output == must(record + "a.mp4").output);
    CHECK(packetsOf(clear) == packetsOf("a.mp4"));
  }
}

TEST_CASE_FIXTURE(Lossless, "converted tracks keep their times") {
  write("words.srt",
        viewOf("1\n00:00:00,500 --> 00:00:02,900\nLong\n\n2\n00:00:01,000 --> 00:00:01,500\nShort\n"));
  encode("-i words.srt -c:v libx264 -af 'aselect=not(between(t\\,1\\,2))' -c:a flac a.mkv");
  must("pixelcrypt pack a.mkv -o sealed --key key && pixelcrypt unpack sealed -o clear.mov --key key");
  CHECK(must("ffmpeg -v error -i clear.mov -f srt -").says("00:00:01,000 --> 00:00:01,500"));
  CHECK(std::abs(std::stod(must("ffmpeg -v error -i clear.mov -f u8 - | wc -c").output) - 3 * 48000) < 100);
}

TEST_CASE_FIXTURE(Lossless, "many small packets cost under 3% at 3 Mbit/s, and keep their times") {
  // TrueHD has more packets a second than Matroska has ticks.
  must(
      "ffmpeg -v error -f lavfi -i 'testsrc2=s=128x96:r=120:d=6,noise=alls=60:allf=t' -f lavfi -i "
      "sine=d=6:r=48000 "
      "-map 0 -map 1 -map 1 -preset ultrafast -b:v 2600k -maxrate 2600k -bufsize 100k -c:a:0 truehd -c:a:1 "
      "aac "
      "-strict -2 a.mkv");
  roundTrip("a.mkv", "clear.mkv");
  REQUIRE(read("a.mkv").size() < 6 * 3200000 / 8);
  CHECK(read("sealed").size() < read("a.mkv").size() * 103 / 100);
  CHECK(packetsOf("clear.mkv") == packetsOf("a.mkv"));
}

TEST_CASE_FIXTURE(Lossless, "each container gets its own packets back") {
  for (const auto& [file, options] : std::vector<std::pair<std::string, std::string>>{
           {"a.avi", "-c:v mpeg4 -bf 2 -c:a mp3"},
           {"b.avi", "-c:v libx264 -c:a pcm_s16le"},
           {"c.flv", "-c:v libx264 -c:a aac"},
           {"d.ogv", "-c:a libvorbis"},
           {"e.wmv", ""},
           {"f.vob", "-c:a ac3"},
           {"g.mxf", "-c:a pcm_s16le"},
           {"h.gif", ""},
           {"i.mp4", "-c:v libaom-av1 -cpu-used 8 -usage realtime"},
           {"j.mkv", "-c:v libx264 -pix_fmt yuv422p10 -c:a flac"},
           {"k.mov", "-c:v png -c:a alac"},
           {"l.nut", "-c:v rawvideo -c:a pcm_s16le"}}) {
    const std::string name = file;
    INFO(name);
    encode(fmt::format("-t 1 {} {}", options, name));
    roundTrip(name, "clear" + name);
    CHECK(checksumsOf("clear" + name, "-map 0 -c copy") == checksumsOf(name, "-map 0 -c copy"));
    CHECK(worstPsnrOfPlaying(name, "", 25) > 30);
  }
}

TEST_CASE_FIXTURE(Lossless, "WebVTT as mkvmerge stores it comes back, with its cues' settings") {
  const std::string cues = "WEBVTT\n\nfirst\n00:00.500 --> 00:01.500 align:start\nGrüße\n";
  write("words.vtt", viewOf(cues + "\nNOTE unseen\n\n00:02.000 --> 00:02.500\nMore\n"));
  encode("-c:v libx264 -an pictures.mkv");
  must("mkvmerge -q -o film.mkv pictures.mkv words.vtt");
  const Outcome packed = roundTrip("film.mkv --salvage", "clear.mkv");
  CHECK((packed.says("subtitles (webvtt)") && packed.says("will not give back the comments")));
  CHECK(must("ffmpeg -v error -i clear.mkv -map s -c copy -f webvtt -").output ==
        cues + "\n00:02.000 --> 00:02.500\nMore\n");
}

TEST_SUITE_END();

}  // namespace pxc::test
