// unpack of files with Common Encryption: what a copy keeps, and titles that must be muxed anew. It has no
// GPU.
#include "media/mp4/headers.h"
#include "tests/support/video/encrypted_files.h"
#include "tests/support/video/streams.h"

namespace pxc::test {
namespace {

struct Copying : Streams {
  Outcome unpack(const std::string& inputs, const std::string& output = "clear.mp4") const {
    return must(fmt::format(
        "VK_DRIVER_FILES=none CUDA_VISIBLE_DEVICES= pixelcrypt unpack {} -o {} --key keys --force", inputs,
        output));
  }

  std::string entryOf(const std::string& file, size_t track) const {
    const Bytes bytes = read(file);
    std::vector<mp4::Box> tracks = mp4::boxesIn(mp4::requireBox(bytes, "moov"));
    std::erase_if(tracks, [](const mp4::Box& box) { return box.type != "trak"; });
    const mp4::Box entry = mp4::firstSampleEntry(tracks.at(track).body);
    return entry.type + toHex(entry.body);
  }

  // Replaces the video's edit list with these pairs of milliseconds and media times.
  void writeWithEdits(const std::string& name,
                      std::initializer_list<std::pair<uint32_t, uint32_t>> edits) const {
    Bytes list(4);
    appendBigEndian(list, edits.size(), 4);
    for (const auto& [duration, start] : edits) {
      for (const uint32_t field : {duration, start, 0x10000U}) appendBigEndian(list, field, 4);
    }
    write(name, mp4::withBox(read("encrypted.mp4"), "moov/trak/edts/elst", list));
  }
};

std::vector<int64_t> tenthsUpTo(int64_t count) {
  std::vector<int64_t> times;
  while (std::ssize(times) < count) times.push_back(100 * std::ssize(times));
  return times;
}

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/mp4_copy");

TEST_CASE_FIXTURE(Copying, "every scheme and codec gives back its samples") {
  for (const auto& [file, clear] : {std::pair{"cens.mp4", "clear.mp4"},
                                    {"cbc1.mp4", "clear.mp4"},
                                    {"zero-kid.mp4", "clear.mp4"},
                                    {"dolby-vision-8.mp4", "clear-hevc.mp4"},
                                    {"cenc-vp8.mp4", "clear-vp8.webm"},
                                    {"vp9.webm", "clear.webm"}}) {
    const std::string input = fmt::format("encrypted/{}", file);
    INFO(input);
    const std::string wanted = picturesOf(fmt::format("encrypted/{}", clear));
    // The key file has several keys, and an id of zeros takes only a lone one.
    for (const char* output : {"clear.mp4", "clear.mkv"}) {
      CHECK(must(fmt::format("pixelcrypt unpack {} -o {} --key encrypted/test.key --force", input, output))
                .output.empty());
      CHECK(picturesOf(output) == wanted);
    }
  }
  encodeTone("tone.mp4", 1);
  for (const char* scheme : {"cens", "cbc1"}) {
    package(fmt::format("in=tone.mp4,stream=0,output=packaged.mp4 --protection_scheme {}", scheme));
    unpack("packaged.mp4");
    CHECK(packetsOf("clear.mp4", "a") == packetsOf("tone.mp4", "a"));
  }
}

TEST_CASE_FIXTURE(Copying, "a copy changes only the ciphertext and the boxes of the encryption") {
  for (const std::string name : {"dolby-vision-8.mp4", "atmos.mp4", "tags.mp4", "unknown-codec.mp4"}) {
    INFO(name);
    unpack("encrypted/" + name);
    const Bytes before = read("encrypted/" + name);
    Bytes after = read("clear.mp4");
    REQUIRE(after.size() == before.size());
    for (const std::string_view type : {"sinf", "senc", "saiz", "saio", "pssh", "seig", "encv", "enca"})
      CHECK(std::search(after.begin(), after.end(), type.begin(), type.end()) == after.end());
    for (size_t at = 0; at + 8 <= after.size(); ++at) {
      const std::string type(after.begin() + static_cast<ptrdiff_t>(at) + 4,
                             after.begin() + static_cast<ptrdiff_t>(at) + 8);
      const bool isEntry = std::ranges::equal(ByteView(before).subspan(at + 4, 3), viewOf("enc"));
      if (type == "free" || type == "mdat" || isEntry)
        std::ranges::copy(
            ByteView(before).subspan(at, isEntry ? 8 : readBigEndian(ByteView(after).subspan(at, 4))),
            &after[at]);
    }
    CHECK(after == before);
  }
  CHECK(unpack("encrypted/unknown-codec.mp4").says("a wrong key would go unnoticed"));
  CHECK(packetsOf("clear.mp4", "a") == packetsOf("encrypted/clear-ac3.mp4", "a"));
}

TEST_CASE_FIXTURE(Copying, "several files become one, with their own sample entries and tags") {
  unpack("encrypted/cenc-audio.mp4 encrypted/cenc.mp4");
  for (const char* streams : {"v", "a"})
    CHECK(packetsOf("clear.mp4", streams) == packetsOf("encrypted/clear.mp4", streams));

  write("words.vtt", viewOf("\xef\xbb\xbfWEBVTT\r\n\r\nSTYLE\r\n::cue { color: red }\r\n\r\n1\r\n00:01.000 "
                            "--> 00:02.000\r\nGr\xc3\xbc\xc3\x9f"
                            "e\r\n"));
  unpack(
      "encrypted/dolby-vision-8.mp4 encrypted/atmos.mp4 encrypted/unknown-codec.mp4 words.vtt "
      "encrypted/tags.mp4");
  CHECK(entryOf("clear.mp4", 0).find(toHex(viewOf("dvvC"))) != std::string::npos);
  CHECK(entryOf("clear.mp4", 2).ends_with(toHex(viewOf("dec3")) + "02002002000110"));
  CHECK(entryOf("clear.mp4", 3).starts_with("ac-4"));
  CHECK(packetsOf("clear.mp4", "a:0") == packetsOf("encrypted/clear-eac3.mp4", "a"));
  CHECK(packetsOf("clear.mp4", "a:1") == packetsOf("encrypted/clear-ac3.mp4", "a"));
  CHECK(must("ffmpeg -v error -i clear.mp4 -f srt -")
            .says("00:00:01,000 --> 00:00:02,000\nGr\xc3\xbc\xc3\x9f"
                  "e"));
  const std::string tags = "ffprobe -v quiet -of csv -show_entries format_tags=title,artist,date ";
  CHECK(must(tags + "clear.mp4").output == must(tags + "encrypted/tags.mp4").output);
  mustFail("pixelcrypt unpack encrypted/unknown-codec.mp4 -o other.mkv --key keys", 2,
           "cannot hold ac-4 audio");
}

TEST_CASE_FIXTURE(Copying, "loose segments are joined to their headers, in the order of their times") {
  must("cp encrypted/dash/*.m4s encrypted/dash/*.mp4 . && mv v-3.m4s v-10.m4s");
  for (const char* files : {"a-* v-*", "v-init.mp4 v-*.m4s a-init.mp4 a-*.m4s"}) {
    unpack(files);
    for (const char* streams : {"v", "a"})
      CHECK(packetsOf("clear.mp4", streams) == packetsOf("encrypted/clear.mp4", streams));
  }
  mustFail("pixelcrypt unpack v-1.m4s v-2.m4s -o other.mp4 --key keys", 1, "v-1.m4s is a stream's segment");
}

TEST_CASE_FIXTURE(Copying, "streams that were joined follow each other") {
  const std::string first = picturesOf("encrypted/clear.mp4");
  CHECK(unpack("encrypted/time-restarts.mp4").says("it is several streams"));
  CHECK(picturesOf("clear.mp4") == first + first);
  CHECK(timesOf("clear.mp4") == tenthsUpTo(60));
  unpack("encrypted/two-inits.mp4");
  CHECK(picturesOf("clear.mp4") == first + picturesOf("encrypted/clear-b.mp4"));
  must("cat encrypted/cens.mp4 encrypted/cbc1.mp4 | pixelcrypt unpack - -o piped.mp4 --key keys");
  CHECK(timesOf("piped.mp4") == tenthsUpTo(60));
}

TEST_CASE_FIXTURE(Copying, "an edit list with cuts is kept by a copy, and otherwise refused") {
  encryptWithFfmpeg(*this, "-i encrypted/clear.mp4 -an");
  writeWithEdits("cut.mp4", {{1000, 2048}, {1000, 2048 + 20480}});
  unpack("cut.mp4");
  CHECK(timesOf("clear.mp4").size() == 20);
  mustFail("pixelcrypt unpack cut.mp4 -o other.mkv --key keys", 1, "has an edit list that cuts");
  CHECK(must("pixelcrypt info cut.mp4").says("its edit list has cuts"));
  writeWithEdits("whole.mp4", {{1000, 2048}, {1000, 2048 + 10240}});
  unpack("whole.mp4 --salvage");
  CHECK(timesOf("clear.mp4") == tenthsUpTo(20));
}

TEST_CASE_FIXTURE(Copying, "WebM keeps its audio and its depth, and is refused when it is cut off") {
  encode("deep.webm", {160, 90}, 1, "-c:v libvpx-vp9 -pix_fmt yuv420p10 -deadline realtime");
  encodeTone("tone.webm", 1);
  package(
      "in=deep.webm,stream=0,output=v.webm in=tone.webm,stream=0,output=a.webm,drm_label=OTHER "
      "--novp9_subsample_encryption");
  for (const char* output : {"clear.webm", "clear.mp4"}) {
    unpack("v.webm a.webm", output);
    CHECK(picturesOf(output) == picturesOf("deep.webm"));
    CHECK(packetsOf(output, "a") == packetsOf("tone.webm", "a"));
  }
  // This is profile 2, at level 1, with 10 bits.
  CHECK(entryOf("clear.mp4", 0).find(toHex(viewOf("vpcC")) + "01000000020aa") != std::string::npos);
  must("head -c -500 encrypted/vp9.webm >cut.webm");
  mustFail("pixelcrypt unpack cut.webm -o other.webm --key keys", 3, "is cut off");
  mustFail("cat cut.webm | pixelcrypt unpack - -o other.webm --key keys", 3, "is cut off");
  unpack("cut.webm --salvage", "clear.webm");
  CHECK(picturesOf("encrypted/clear.webm").starts_with(picturesOf("clear.webm")));
}

TEST_CASE_FIXTURE(Copying, "a refusal says what the input is") {
  must(
      "echo '<!DOCTYPE html><html>Sign in' >page; cp page page.mpd; : >empty; echo '{}' >json; gzip <keys "
      ">zipped; cp encrypted/dash/stream.mpd manifest; "
      "echo '<SmoothStreamingMedia/>' >smooth; ffmpeg -v error -i encrypted/clear.mp4 -c copy a.ts -c copy "
      "a.mkv -c copy a.flv; "
      "pixelcrypt keygen --identity -o me | pixelcrypt encrypt -R - -o a.age keys");
  for (const auto& [name, words] : {std::pair{"page", "it is a web page"},
                                    {"page.mpd", "it is a web page"},
                                    {"empty", "it is empty"},
                                    {"json", "it is JSON"},
                                    {"zipped", "it is a gzip file"},
                                    {"manifest", "is a DASH manifest"},
                                    {"smooth", "a Smooth Streaming manifest"},
                                    {"a.ts", "MPEG-TS"},
                                    {"a.mkv", "ordinary Matroska"},
                                    {"a.flv", "Flash Video"},
                                    {"a.age", "an age file"},
                                    {"encrypted/clear.webm", "WebM that is not encrypted"},
                                    {"encrypted/dash/v-1.m4s", "a stream's segment"}})
    mustFail(fmt::format("pixelcrypt info {}", name), 1, words);
}

TEST_SUITE_END();

}  // namespace pxc::test
