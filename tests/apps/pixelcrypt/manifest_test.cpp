// unpack and info on DASH and HLS as Shaka Packager and FFmpeg publish them, and on manifests that misbehave.
#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/support/video/streams.h"

namespace pxc::test {
namespace {

struct Manifests : Streams {
  static std::string unpacking(const std::string& manifest, const std::string& output = "clear.mp4",
                               const char* keys = "keys") {
    return fmt::format("no_proxy='*' pixelcrypt unpack {} -o {} --key {} --force", manifest, output, keys);
  }

  void checkUnpacks(const std::string& manifest, const std::string& video, const std::string& audio) const {
    INFO(manifest);
    must(unpacking(manifest));
    CHECK(picturesOf("clear.mp4") == picturesOf(video));
    CHECK(timesOf("clear.mp4") == timesOf(video));
    CHECK(packetsOf("clear.mp4", "a:0") == packetsOf(audio, "a"));
  }

  void copyStored() const { must("cp -r encrypted/dash encrypted/hls . && chmod -R u+w dash hls"); }
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/manifest");

TEST_CASE_FIXTURE(Manifests,
                  "Shaka Packager's forms give the best quality and its audio, from disk and from a server") {
  makeLadder(2);
  const std::string files =
      "in=high.mp4,stream=0,output={0}/high.mp4 in=low.mp4,stream=0,output={0}/low.mp4 "
      "in=tone.mp4,stream=0,output={0}/tone.mp4,drm_label=OTHER "
      "--mpd_output {0}/stream.mpd --hls_master_playlist_output {0}/master.m3u8 ";
  package(fmt::format(fmt::runtime(files), "indexed") + "--clear_lead 1");
  package(fmt::format(fmt::runtime(files), "listed") + "--dash_force_segment_list");
  const WebServer server([this](const Exchange& exchange) { exchange.serveFolder(path(".")); });
  checkUnpacks("ladder/stream.mpd", "high.mp4", "tone.mp4");
  checkUnpacks("indexed/master.m3u8", "high.mp4", "tone.mp4");
  for (const char* manifest : {"/ladder/master.m3u8?token=1", "/indexed/stream.mpd", "/listed/stream.mpd"})
    checkUnpacks(server.url(manifest), "high.mp4", "tone.mp4");
}

TEST_CASE_FIXTURE(Manifests, "FFmpeg's forms unpack, in the clear and in whole segments") {
  must(
      "mkdir a b c d; echo -e 'https://keys.invalid/1\\nencrypted/hls/key.bin' >key-info; ffmpeg -v error -i "
      "encrypted/clear.mp4 -c copy -seg_duration 1 a/s.mpd "
      "-c copy -seg_duration 1 -use_timeline 0 b/s.mpd -c copy -hls_time 1 -hls_list_size 0 "
      "-hls_segment_type fmp4 -hls_flags single_file c/s.m3u8 "
      "-c copy -hls_time 1 -hls_list_size 0 -start_number 7 -hls_key_info_file key-info -hls_flags "
      "periodic_rekey d/s.m3u8");
  for (const char* manifest : {"a/s.mpd", "c/s.m3u8", "d/s.m3u8", "encrypted/hls/index.m3u8"})
    checkUnpacks(manifest, "encrypted/clear.mp4", "encrypted/clear.mp4");
  // This manifest's rounded duration leaves out the last packet of the audio.
  must(unpacking("b/s.mpd"));
  CHECK(picturesOf("clear.mp4") == picturesOf("encrypted/clear.mp4"));
  mustFail(unpacking("encrypted/hls/index.m3u8", "other.mp4", "key"), 3, "index0.ts: wrong key");
}

TEST_CASE_FIXTURE(Manifests, "WebM, packed audio, rotating keys and each form of subtitles unpack") {
  encode("video.webm", {160, 90}, 2, "-c:v libvpx-vp9 -deadline realtime");
  encodeTone("tone.webm", 2);
  package(
      "in=video.webm,stream=0,output=webm/v.webm 'in=tone.webm,stream=0,output=webm/a.webm' --mpd_output "
      "webm/stream.mpd");
  checkUnpacks("webm/stream.mpd", "video.webm", "tone.webm");

  encode("video.mp4", {160, 90}, 2);
  encodeTone("tone.mp4", 2);
  write("words.vtt",
        viewOf("WEBVTT\n\n00:00.200 --> 00:00.400\nOne\n\n00:01.100 --> 00:01.400\nTwo & three\n"));
  const auto stream = [](const char* input, const char* name, const char* ending, const char* more) {
    return fmt::format(
        "'in={0},stream=0,segment_template=s/{1}-$Number$.{2},playlist_name={1}.m3u8{3}{4}' ", input, name,
        ending, ending == std::string_view("m4s") ? fmt::format(",init_segment=s/{}.mp4", name) : "", more);
  };
  const auto checkWords = [&](int track) {
    const Outcome words = must(fmt::format("ffmpeg -v error -i clear.mkv -map s:{} -f srt -", track));
    CHECK_MESSAGE(
        words.output ==
            "1\n00:00:00,200 --> 00:00:00,400\nOne\n\n2\n00:00:01,100 --> 00:00:01,400\nTwo & three\n\n",
        track);
  };
  package(stream("video.mp4", "v", "m4s", "") +
          stream("words.vtt", "a", "m4s", ",language=de,format=vtt+mp4") +
          stream("words.vtt", "b", "m4s", ",language=fr,format=ttml+mp4") +
          stream("words.vtt", "c", "vtt", ",language=es") +
          "--crypto_period_duration 1 --generate_static_live_mpd --mpd_output s/stream.mpd");
  // Its test of rotation turns each key and id by one byte.
  mustFail(unpacking("s/stream.mpd", "clear.mkv"), 3,
           "needs the key with id 112233445566778899aabbccddeeff00");
  must(unpacking("s/stream.mpd --salvage", "clear.mkv"));
  CHECK(picturesOf("video.mp4").starts_with(picturesOf("clear.mkv")));
  must(fmt::format("echo {}{}:{}{} >>keys", kKeyId.substr(2), kKeyId.substr(0, 2), kKey.substr(2),
                   kKey.substr(0, 2)));
  must(unpacking("s/stream.mpd", "clear.mkv"));
  CHECK(picturesOf("clear.mkv") == picturesOf("video.mp4"));
  for (const int track : {0, 1, 2}) checkWords(track);

  must(
      "rm -r s; packager --quiet --segment_duration 0.5 --transport_stream_timestamp_offset_ms 9000 "
      "--hls_master_playlist_output s/master.m3u8 " +
      stream("video.mp4", "v", "ts", "") + stream("tone.mp4", "a", "aac", "") +
      stream("words.vtt", "c", "vtt", ",language=es"));
  checkUnpacks("s/master.m3u8", "video.mp4", "tone.mp4");
  must(unpacking("s/master.m3u8", "clear.mkv"));
  CHECK(must("ffprobe -v error -of csv -show_entries stream=start_time -select_streams a clear.mkv").output ==
        "stream,0.000000\n");
  CHECK(must("ffmpeg -v error -i clear.mkv -map s -f srt -").says("00:00:01,121 --> 00:00:01,421"));
}

TEST_CASE_FIXTURE(Manifests, "periods and discontinuities follow each other, each with its own header") {
  copyStored();
  encode("advert.mp4", {96, 64}, 1, "-c:v libx264 -video_track_timescale 30");
  package(
      "'in=advert.mp4,stream=0,init_segment=dash/ad.mp4,segment_template=dash/"
      "ad-$Number$.m4s,drm_label=OTHER'");
  const auto period = [](const char* name, const char* attributes, const char* timing) {
    return fmt::format(
        "<Period {}><AdaptationSet contentType='video'><Representation id='0' codecs='avc1'><SegmentTemplate "
        "timescale='10' {} "
        "media='{}-$Number$.m4s'/></Representation></AdaptationSet></Period>",
        attributes, timing, name);
  };
  write(
      "dash/periods.mpd",
      viewOf("<MPD mediaPresentationDuration='PT4S'>" +
             period("v", "duration='PT2S'", "duration='10' initialization='v-init.mp4'") +
             period("ad", "duration='PT1S'", "duration='5' initialization='ad.mp4'") +
             period("v", "",
                    "duration='10' initialization='v-init.mp4' startNumber='3' presentationTimeOffset='20'") +
             "</MPD>"));
  write("dash/parts.m3u8",
        viewOf("#EXTM3U\r\n#EXT-X-TARGETDURATION:1\r\n#EXT-X-MAP:URI=\"v-init.mp4\"\r\n#EXTINF:1,\r\nv-1."
               "m4s\r\n#EXTINF:1,\r\nv-2.m4s\r\n#EXT-X-DISCONTINUITY\r\n"
               "#EXT-X-MAP:URI=\"ad.mp4\"\r\n#EXTINF:0.5,\r\nad-1.m4s\r\n#EXTINF:0.5,\r\nad-2.m4s\r\n#EXT-X-"
               "DISCONTINUITY\r\n"
               "#EXT-X-MAP:URI=\"v-init.mp4\"\r\n#EXTINF:1,\r\nv-3.m4s\r\n#EXT-X-ENDLIST"));
  std::string wanted = picturesOf("encrypted/clear.mp4");
  wanted.insert(wanted.size() / 3 * 2, picturesOf("advert.mp4"));
  for (const char* manifest : {"dash/periods.mpd", "dash/parts.m3u8"}) {
    must(unpacking(manifest));
    CHECK(picturesOf("clear.mp4") == wanted);
    const std::vector<int64_t> times = timesOf("clear.mp4");
    for (size_t i = 0; i < times.size(); ++i) CHECK(times[i] == 100 * static_cast<int64_t>(i));
  }
}

TEST_CASE_FIXTURE(Manifests,
                  "a track that only some periods have is kept, and takes no other track's audio") {
  copyStored();
  write("dash/words.vtt", viewOf("WEBVTT\n\n00:00.200 --> 00:00.400\nOne\n\n00:02.200 --> 00:02.400\nTwo\n"));
  const auto set = [](const char* name, const char* attributes, int start) {
    return fmt::format(
        "<AdaptationSet {1}><Representation id='{0}'><SegmentTemplate duration='1' "
        "initialization='{0}-init.mp4' "
        "media='{0}-$Number$.m4s' startNumber='{2}' "
        "presentationTimeOffset='{3}'/></Representation></AdaptationSet>",
        name, attributes, start + 1, start);
  };
  const auto period = [&](int start, int length, const std::string& audio) {
    return fmt::format(
        "<Period duration='PT{}S'>{}{}<AdaptationSet "
        "mimeType='text/vtt'><Representation><BaseURL>words.vtt</BaseURL>"
        "<SegmentBase presentationTimeOffset='{}'/></Representation></AdaptationSet></Period>",
        length, set("v", "contentType='video'", start), audio, start);
  };
  const char* english = "contentType='audio' lang='en'";
  write("dash/late.mpd",
        viewOf("<MPD>" + period(0, 2, set("a", english, 0)) +
               period(2, 1, set("a", english, 2) + set("a", "contentType='audio' lang='fr'", 2)) + "</MPD>"));
  must(unpacking("dash/late.mpd", "clear.mkv"));
  const std::string all = packetsOf("encrypted/clear.mp4", "a");
  const std::string french = packetsOf("clear.mkv", "a:1");
  CHECK((all.ends_with(french) && french.size() > all.size() / 4 && french.size() < all.size() / 2));
  CHECK(all.size() - packetsOf("clear.mkv", "a:0").size() < all.size() / 50);
  CHECK(must("ffmpeg -v error -i clear.mkv -map s -f srt - | grep '^[OT]'").output == "One\nTwo\n");
}

TEST_CASE_FIXTURE(Manifests, "transport streams may gain audio at a discontinuity, but not change it") {
  must(
      "ffmpeg -v error -i encrypted/clear.mp4 -c copy film.ts -c copy -an -t 1 silent.ts -c:v copy -c:a aac "
      "-ac 6 -t "
      "1 surround.ts");
  const auto playlist = [this](const std::string& entries) {
    write("s.m3u8", viewOf("#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXT-X-PLAYLIST-TYPE:VOD\n" + entries));
  };
  playlist("#EXTINF:1,\nsilent.ts\n#EXT-X-DISCONTINUITY\n#EXTINF:3,\nfilm.ts\n#EXT-X-ENDLIST");
  must(unpacking("s.m3u8"));
  CHECK(packetsOf("clear.mp4", "a") == packetsOf("encrypted/clear.mp4", "a"));
  playlist("#EXTINF:3,\nfilm.ts\n#EXT-X-DISCONTINUITY\n#EXTINF:1,\nsurround.ts\n#EXT-X-ENDLIST");
  mustFail(unpacking("s.m3u8", "other.mp4"), 1, "to 6 channels");
  CHECK(must(unpacking("s.m3u8 --salvage")).says("is cut off near 0:03"));
  CHECK(packetsOf("clear.mp4", "a") == packetsOf("encrypted/clear.mp4", "a"));
  playlist("#EXTINF:3,\nfilm.ts\n#EXTINF:1,");
  mustFail(unpacking("s.m3u8", "other.mp4"), 3, "lacks its #EXT-X-ENDLIST");
}

TEST_CASE_FIXTURE(Manifests, "what is missing, repeated or cut is named, and no input is overwritten") {
  copyStored();
  const auto checkSalvaged = [this](const std::string& inputs, const char* cause, size_t thirds) {
    mustFail(unpacking(inputs, "other.mp4"), 3, cause);
    CHECK(must(unpacking(inputs + " --salvage")).says(cause));
    CHECK(picturesOf("clear.mp4").size() == picturesOf("encrypted/clear.mp4").size() / 3 * thirds);
  };
  checkSalvaged("dash/v-init.mp4 dash/v-[13].m4s", "a segment is missing", 2);
  mustFail(unpacking("dash/stream.mpd", "dash/a-init.mp4"), 2, "is also an input");
  must("truncate -s 1600 hls/index1.ts");
  checkSalvaged("hls/index.m3u8", "index1.ts: it is cut off", 2);
  must("mv dash/a.m3u8 .");
  checkSalvaged("dash/master.m3u8", "a.m3u8: No such file", 3);
  must("mv dash/a-init.mp4 .");
  checkSalvaged("dash/stream.mpd", "a-init.mp4: No such file", 3);
  must("mv a-init.mp4 dash && cp dash/v-1.m4s dash/v-2.m4s");
  checkSalvaged("dash/stream.mpd", "v-2.m4s: it has the times of an earlier segment", 2);
}

TEST_CASE_FIXTURE(Manifests, "a live stream goes on in time after its encoder has restarted") {
  must(
      "ffmpeg -v error -i encrypted/clear.mp4 -c copy -an -hls_time 1 -hls_list_size 0 s.m3u8 -c copy -an "
      "-seg_duration 1 s.mpd");
  const auto playlist = [](int first, const std::string& parts) {
    std::string text = fmt::format("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:{}\n", first);
    for (const char part : parts)
      text += part == '|'   ? "#EXT-X-DISCONTINUITY\n"
              : part == '.' ? "#EXT-X-ENDLIST\n"
                            : fmt::format("#EXTINF:1,\ns{}.ts\n", part);
    return text;
  };
  const auto mpd = [](int second, const char* attributes) {
    return fmt::format(
        "<MPD type='dynamic' availabilityStartTime='2020-01-01T00:00:0{}Z' {}><Period><AdaptationSet "
        "contentType='video'>"
        "<Representation><SegmentTemplate initialization='init-stream0.m4s' "
        "media='chunk-stream0-$Number%05d$.m4s'>"
        "<SegmentTimeline><S d='1' "
        "r='2'/></SegmentTimeline></SegmentTemplate></Representation></AdaptationSet></Period></MPD>",
        second, attributes);
  };
  // The playlists have no EXT-X-DISCONTINUITY-SEQUENCE, as FFmpeg's do not.
  std::map<std::string, std::vector<std::string>> versions = {
      {"/live.m3u8", {playlist(0, "012"), playlist(1, "12|0"), playlist(3, "012.")}},
      {"/live.mpd", {mpd(0, ""), mpd(3, "mediaPresentationDuration='PT3S'")}}};
  std::mutex mutex;
  const WebServer server([&](const Exchange& exchange) {
    const std::lock_guard lock(mutex);
    if (!versions.contains(exchange.path)) return exchange.serveFolder(path("."));
    std::vector<std::string>& left = versions[exchange.path];
    exchange.serve(viewOf(left.front()));
    if (left.size() > 1) left.erase(left.begin());
  });
  for (const char* manifest : {"/live.m3u8", "/live.mpd"}) {
    INFO(std::string(manifest));
    must(unpacking(server.url(manifest)));
    const std::vector<int64_t> times = timesOf("clear.mp4");
    REQUIRE(times.size() == 60);
    for (size_t i = 0; i < times.size(); ++i)
      CHECK(std::abs(times[i] - 100 * static_cast<int64_t>(i)) <= 200);
  }
}

TEST_CASE_FIXTURE(Manifests, "missing keys are named, and a quality whose key is missing is passed over") {
  encode("high.mp4", {320, 180}, 1);
  encode("low.mp4", {160, 90}, 1);
  encodeTone("tone.mp4", 1);
  package(
      "in=high.mp4,stream=0,output=s/high.mp4,drm_label=OTHER in=low.mp4,stream=0,output=s/low.mp4 "
      "in=tone.mp4,stream=0,output=s/tone.mp4 "
      "--mpd_output s/stream.mpd --hls_master_playlist_output s/master.m3u8");
  for (const std::string manifest : {"s/stream.mpd", "s/master.m3u8"}) {
    CHECK(nlohmann::json::parse(must("pixelcrypt info --json " + manifest).output).at("key_ids") ==
          nlohmann::json::array({kKeyId, kOtherKeyId}));
    CHECK(must(unpacking(manifest, "clear.mp4", "key"))
              .says(fmt::format("320x180, since the key file lacks the key with id {}", kOtherKeyId)));
    CHECK(picturesOf("clear.mp4") == picturesOf("low.mp4"));
    mustFail(unpacking(manifest, "other.mp4", "encrypted/test.key"), 3,
             fmt::format("needs the keys with ids {} and {}", kOtherKeyId, kKeyId));
  }
}

TEST_CASE_FIXTURE(Manifests, "a segment that fails is fetched again, and one that is lost is damage") {
  copyStored();
  std::map<std::string, int> attempts;
  std::mutex mutex;
  const WebServer server([&](const Exchange& exchange) {
    const std::lock_guard lock(mutex);
    if (exchange.path == "/watch") return exchange.redirect("/dash/stream.mpd");
    const int attempt = exchange.path.ends_with("-2.m4s") ? ++attempts[exchange.path] : 0;
    if (attempt == 2) exchange.reply("503 Busy");
    if (attempt == 3) exchange.serve(viewOf("<html>Please wait</html>"));
    if (attempt == 0 || attempt > 4) exchange.serveFolder(path("."));
    if (attempt != 4) return;
    const Bytes file = read(exchange.path.substr(1));
    exchange.send(exchange.begin(file).first(1000));
  });
  checkUnpacks(server.url("/watch"), "encrypted/clear.mp4", "encrypted/clear.mp4");

  const std::string all = picturesOf("encrypted/clear.mp4");
  for (const auto& [harm, cause] : {std::pair{"truncate -s 3000 dash/v-2.m4s", "v-2.m4s: it is cut off"},
                                    {"rm dash/v-2.m4s", "v-2.m4s: No such file"}}) {
    must(harm);
    mustFail(unpacking("dash/stream.mpd", "other.mp4"), 3, cause);
    CHECK(must(unpacking("dash/stream.mpd --salvage")).says("is damaged between 0:01.0 and 0:02.0"));
    CHECK(picturesOf("clear.mp4") == all.substr(0, all.size() / 3) + all.substr(all.size() / 3 * 2));
  }
}

TEST_CASE_FIXTURE(Manifests, "a manifest reaches nothing that it should not") {
  copyStored();
  const WebServer server([this](const Exchange& exchange) { exchange.serveFolder(path(".")); });
  must("mkdir inner; ln -s ../dash inner/link; mkfifo inner/v-init.mp4");
  const auto withBase = [&](const std::string& base) {
    must(
        fmt::format("sed 's|<Period|<BaseURL>{}</BaseURL><Period|' dash/stream.mpd >inner/stream.mpd", base));
  };
  const std::string absolute = path("dash/");
  for (const auto& [base, cause] : std::vector<std::pair<std::string, const char*>>{
           {"../dash/", "outside the playlist's folder"},
           {"%2e%2e/dash/", "outside the playlist's folder"},
           {absolute, "outside the playlist's folder"},
           {"file://" + absolute, "outside the playlist's folder"},
           {"link/", "outside the playlist's folder"},
           {"./", "not a regular file"},
           {server.url("/dash/"), "only files in its own folder"}}) {
    withBase(base);
    mustFail(unpacking("inner/stream.mpd --salvage"), 1, cause);
  }
  CHECK(server.requests().empty());
  withBase("file://" + absolute);
  mustFail(unpacking(server.url("/inner/stream.mpd")), 1, "may name only http and https URLs");

  write("entity.mpd",
        viewOf("<!DOCTYPE MPD [<!ENTITY secret SYSTEM 'keys'>]><MPD><BaseURL>&secret;</BaseURL></MPD>"));
  mustFail("pixelcrypt info entity.mpd", 1, "declares XML entities");
  must("truncate -s 17M big.mpd");
  mustFail("pixelcrypt info big.mpd", 1, "past the limit of 16 MiB");
  mustFail(unpacking(server.url("/hls/index.m3u8"), "clear.mp4", "key"), 3,
           "no key in the key file opens it");
  CHECK(std::ranges::none_of(server.requests(), [](const std::string& request) {
    return request.find("key.bin") != std::string::npos;
  }));
  must("sed -i s/AES-128/SAMPLE-AES/ hls/index.m3u8");
  mustFail("pixelcrypt info hls/index.m3u8", 1, "SAMPLE-AES in a transport stream");
}

TEST_CASE_FIXTURE(Manifests, "a live stream is recorded until it ends, or until a signal") {
  encode("video.mp4", {160, 90}, 60);
  must("mkdir a b");
  const auto encoder = start(
      "exec ffmpeg -v error -re -i video.mp4 -c copy -t 5 -seg_duration 0.5 -window_size 6 a/s.mpd -c copy "
      "-hls_time 0.5 -hls_list_size 6 b/s.m3u8");
  const WebServer server([this](const Exchange& exchange) { exchange.serveFolder(path(".")); });
  REQUIRE(eventually([&] { return has("a/chunk-stream0-00002.m4s") && has("b/s2.ts"); }));
  const auto endless = start("exec env " + unpacking(server.url("/b/s.m3u8"), "stopped.mkv"));
  CHECK(must(unpacking(server.url("/a/s.mpd"))).says("recording a live stream"));
  const std::string all = picturesOf("video.mp4");
  const std::string recorded = picturesOf("clear.mp4");
  CHECK(all.find(recorded) + recorded.size() >= all.size() / 12);
  CHECK(all.find(recorded) != std::string::npos);
  kill(endless->id(), SIGINT);
  CHECK(endless->wait().status == 0);
  CHECK(all.find(picturesOf("stopped.mkv")) != std::string::npos);
}

TEST_SUITE_END();

}  // namespace pxc::test
