// What pack follows from one file to another, and what it never opens.
#include <sys/inotify.h>
#include <unistd.h>

#include "engine/cpu/backend.h"
#include "frames/receiver.h"
#include "media/sealed_file.h"
#include "tests/support/sandbox.h"
#include "tests/support/web_server.h"

namespace pxc::test {
namespace {

std::string playlistOf(const std::string& segment, const std::string& tags = "") {
  return fmt::format("#EXTM3U\n#EXT-X-TARGETDURATION:1\n{}#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n", tags, segment);
}

std::string masterOf(const std::string& variant) {
  return fmt::format("#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{}\n", variant);
}

std::string scriptOf(const std::string& file) {
  return fmt::format("ffconcat version 1.0\nfile '{}'\n", file);
}

std::string manifestOf(const std::string& file) {
  return fmt::format(
      R"(<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static" mediaPresentationDuration="PT1S">)"
      R"(<Period><AdaptationSet contentType="video"><Representation id="0" mimeType="video/mp4">)"
      R"(<BaseURL>{}</BaseURL></Representation></AdaptationSet></Period></MPD>)",
      file);
}

// The folder "show" has three seconds of HLS. Nothing may open a file in "show-private", or reach
// `otherOrigin`.
struct Playlists : Sandbox {
  static constexpr size_t kPictures = 30;

  Playlists() {
    need({"ffmpeg"});
    must("mkdir show show-private");
    segment("");
    must("cp show/index0.ts show-private/a.ts; head -c 16 /dev/zero >show-private/key.bin");
    must("cp show/index.m3u8 show-private; cp show/index0.ts show-private/index0.ts");
    REQUIRE(inotify_add_watch(watch.descriptor(), path("show-private").c_str(), IN_OPEN) >= 0);
  }

  void segment(const std::string& options) const {
    must(
        "cd show && rm -f index* && ffmpeg -v error -f lavfi -i testsrc2=64x48:10:d=3 -f lavfi -i sine=d=3 "
        "-c:v "
        "libx264 -g 10 -c:a aac -f hls -hls_time 1 -hls_playlist_type vod " +
        options + " index.m3u8");
  }

  static std::string packing(const std::string& input) {
    return fmt::format("no_proxy='*' pixelcrypt pack '{}' -o sealed --key key --force", input);
  }

  std::vector<Bytes> picturesFrom(const std::string& input, const char* options = "") const {
    must(packing(input) + options);
    media::SealedReader reader(std::make_unique<media::Source>(media::Location(path("sealed"))));
    const std::unique_ptr<Backend> host = cpu::createBackend();
    frames::Receiver receiver(*host, *host->importKey({nullptr, 16}, hex(kKey)), reader.preambleBytes());
    std::vector<Bytes> pictures;
    while (const std::optional<media::TrackPacket> packet = reader.next()) {
      Bytes payload(packet->bytes().size());
      const frames::Message message =
          receiver.read(packet->track, packet->bytes(), Memory::host(payload.data()), payload.size());
      payload.resize(message.frame.ciphertext.size());
      if (message.header.picture) pictures.push_back(payload);
    }
    return pictures;
  }

  bool wasPrivateOpened() const {
    std::array<uint8_t, 4096> events{};
    return ::read(watch.descriptor(), events.data(), events.size()) > 0;
  }

  void checkRefused(const std::string& command, std::string_view message) const {
    mustFail(command, 1, message);
    CHECK_MESSAGE(!wasPrivateOpened(), command);
    CHECK_MESSAGE(otherOrigin.connections() == 0, command);
  }

  void checkRefused(const std::string& name, const std::string& text, std::string_view message) const {
    INFO(text);
    write(name, viewOf(text));
    checkRefused(packing(name), message);
  }

  File watch{inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "a watch"};
  WebServer otherOrigin{[this](const Exchange& exchange) { exchange.serveFolder(path("show")); }};
  // /to/PLACE redirects to PLACE.
  WebServer server{[this](const Exchange& exchange) {
    if (exchange.path.starts_with("/to/stranger"))
      return exchange.redirect(otherOrigin.url(exchange.path.substr(12)));
    exchange.path.starts_with("/to/") ? exchange.redirect(exchange.path.substr(3))
                                      : exchange.serveFolder(path("."));
  }};
};

}  // namespace

TEST_SUITE_BEGIN("media/playlist");

TEST_CASE_FIXTURE(Playlists,
                  "the watches see ffmpeg follow a playlist, so their silence below means something") {
  write("show/a.m3u8", viewOf(playlistOf("../show-private/a.ts")));
  write("show/b.m3u8", viewOf(playlistOf(otherOrigin.url("/index0.ts"))));
  must("ffprobe -v error show/a.m3u8 && no_proxy='*' ffprobe -v error " + server.url("/show/b.m3u8"));
  CHECK(wasPrivateOpened());
  CHECK(otherOrigin.connections() > 0);
}

TEST_CASE_FIXTURE(Playlists, "HLS packs from a folder and from a server, as its segments joined would") {
  must(
      "cat show/index?.ts >joined.ts; printf 'key.bin\\nkey.bin\\n' >show/keys; head -c 16 key "
      ">show/key.bin");
  const std::vector<Bytes> expected = picturesFrom("joined.ts");
  REQUIRE(expected.size() == kPictures);
  for (const char* options :
       {"", "-hls_key_info_file keys", "-hls_flags single_file", "-hls_segment_type fmp4"}) {
    INFO(std::string(options));
    segment(options);
    CHECK(picturesFrom("show/index.m3u8") == expected);
    CHECK(picturesFrom(server.url("/show/index.m3u8?token=1")) == expected);
  }
}

TEST_CASE_FIXTURE(Playlists, "a playlist may go anywhere within its folder or origin") {
  must("mkdir show/sub; ln -s ../index0.ts show/sub/link.ts; ln -s show 'linked #1?'");
  write("show/sub/up.m3u8", viewOf(playlistOf("../index0.ts")));
  write("show/master.M3U8", viewOf(masterOf("sub/up.m3u8")));
  write("show/link.m3u8", viewOf(playlistOf("sub/link.ts")));
  write("show/absolute.m3u8", viewOf(playlistOf(path("show/index0.ts"))));
  for (const char* name : {"show/master.M3U8", "show/link.m3u8", "show/absolute.m3u8"})
    CHECK(picturesFrom(name).size() == kPictures / 3);
  CHECK(picturesFrom("linked #1?/index.m3u8").size() == kPictures);
  // Names are relative to where a redirect led.
  write("moved.m3u8", viewOf(masterOf("/to/show/index.m3u8")));
  CHECK(picturesFrom(server.url("/moved.m3u8")).size() == kPictures);
  CHECK(picturesFrom(server.url("/to/stranger/index.m3u8")).size() == kPictures);
}

TEST_CASE_FIXTURE(Playlists, "a concat script and an image sequence pack when they are named as such") {
  must("cp show/index1.ts \"show/it's 1.ts\"; ffmpeg -v error -i show/index0.ts -frames 4 show/%02d.png");
  write("show/all.ffconcat",
        viewOf("ffconcat version 1.0\r\nfile index0.ts\r\n# and\r\nfile it\\'s\\ 1.ts\r\n"));
  CHECK(picturesFrom("show/all.ffconcat").size() == 2 * kPictures / 3);
  CHECK(picturesFrom("show/%02d.png").size() == 4);
  must("cp show/01.png show/%02d.png");
  CHECK(picturesFrom("show/%02d.png").size() == 1);
  write("show/one.ffconcat", viewOf(scriptOf("%02d.png")));
  CHECK(picturesFrom("show/one.ffconcat").size() == 1);
}

TEST_CASE_FIXTURE(Playlists, "a playlist under another name opens nothing") {
  const std::string session =
      fmt::format("v=0\nc=IN IP4 127.0.0.1\nm=video {} RTP/AVP 32\n", otherOrigin.port());
  for (const std::string& text : {playlistOf("show-private/a.ts"), playlistOf(path("show-private/a.ts")),
                                  scriptOf("show-private/a.ts"), manifestOf("show-private/a.ts"), session}) {
    checkRefused("video.mp4", text, "cannot read video.mp4");
    checkRefused(packing("-") + " <video.mp4", "cannot read standard input");
  }
  for (const std::string& text :
       {playlistOf(otherOrigin.url("/index0.ts")), manifestOf(otherOrigin.url("/index0.ts"))}) {
    write("video.mp4", viewOf(text));
    checkRefused(packing(server.url("/video.mp4?.m3u8")), "cannot read " + server.url("/video.mp4"));
  }
  checkRefused("image.png", scriptOf("show-private/a.ts"), "only from a name that ends in .ffconcat");
  checkRefused("pixelcrypt pixels image.png", "only from a name that ends in .ffconcat");
}

TEST_CASE_FIXTURE(Playlists, "a file's companions are not opened") {
  must(
      "ln -s show-private/a.ts film.sub; ln -s show-private/a.ts planes.U; ln -s show-private/a.ts planes.V");
  checkRefused("film.idx", "# VobSub index file, v7\nid: en, index: 0\n", "not followed");
  checkRefused("planes.Y", std::string(size_t{176} * 144, 'y'), "planes.Y");
  checkRefused("planes.ffconcat", scriptOf("planes.Y"), "planes.Y");
  checkRefused("show/outside.mpd", manifestOf("../show-private/a.ts"), "show/outside.mpd");
}

TEST_CASE_FIXTURE(Playlists, "a local playlist stays in its folder") {
  must("ln -s ../show-private/a.ts show/link.ts; ln -s ../show-private show/linked; mkfifo show/pipe.ts");
  for (const std::string& name :
       {std::string("../show-private/a.ts"), path("show-private/a.ts").native(), std::string("link.ts"),
        std::string("linked/a.ts"), "file://" + path("show-private/a.ts").native(),
        otherOrigin.url("/index0.ts")}) {
    checkRefused("show/a.m3u8", playlistOf(name), "outside the playlist's folder");
    checkRefused("show/master.m3u8", masterOf("a.m3u8"), "outside the playlist's folder");
    checkRefused("show/a.ffconcat", scriptOf(name), "outside");
  }
  for (const char* tags : {"#EXT-X-KEY:METHOD=AES-128,URI=\"../show-private/key.bin\"\n",
                           "#EXT-X-MAP:URI=\"../show-private/a.ts\"\n"})
    checkRefused("show/a.m3u8", playlistOf("index0.ts", tags), "outside the playlist's folder");
  checkRefused("show/a.m3u8", masterOf("linked/index.m3u8"), "outside the playlist's folder");
  checkRefused("show/a.m3u8", playlistOf("pipe.ts"), "not a regular file");
  checkRefused("show/a.m3u8", playlistOf("crypto:show-private/a.ts"), "'crypto:'");

  // A part that is itself a playlist gets no further.
  write("show/inner.ts", viewOf(scriptOf("link.ts")));
  checkRefused("show/a.m3u8", playlistOf("inner.ts"), "a.m3u8");
  checkRefused("show/a.ffconcat", scriptOf("inner.ts"), "inner.ts");
  checkRefused("show/b.ffconcat", scriptOf("b.ffconcat"), "cannot name a playlist");
  checkRefused("show/a.ffconcat", scriptOf("index0.ts") + "option enable_drefs 1\n", "'option'");
}

TEST_CASE_FIXTURE(Playlists, "a server's playlist stays in its origin") {
  const std::string foreign = otherOrigin.url("/index0.ts");
  for (const std::string& text :
       {playlistOf(foreign), playlistOf(foreign.substr(5)), playlistOf("/to/stranger/index0.ts"),
        playlistOf(fmt::format("http://127.0.0.1:{}@{}", server.port(), foreign.substr(7))),
        playlistOf("file:" + path("show-private/a.ts").native()), masterOf(otherOrigin.url("/index.m3u8")),
        masterOf("/to/stranger/index.m3u8"),
        playlistOf("index0.ts", fmt::format("#EXT-X-KEY:METHOD=AES-128,URI=\"{}?{}\"\n", foreign, kKey))}) {
    INFO(text);
    write("show/a.m3u8", viewOf(text));
    checkRefused(packing(server.url("/show/a.m3u8")), "outside the playlist's origin");
  }
  write("show/a.ffconcat", viewOf(scriptOf("index0.ts")));
  checkRefused(packing(server.url("/show/a.ffconcat")), "only in a local folder");
}

TEST_CASE_FIXTURE(Playlists, "a part that is missing or damaged is named, and the rest can be salvaged") {
  const auto checkDamage = [&](const std::string& change, std::string_view message) {
    INFO(change);
    must("rm -rf copy; cp -r show copy; cd copy; " + change);
    for (const std::string& input : {std::string("copy/index.m3u8"), server.url("/copy/index.m3u8")}) {
      mustFail(packing(input), 3, message);
      CHECK(picturesFrom(input, " --salvage").size() >= 2 * kPictures / 3 - 1);
    }
  };
  for (const std::string name : {"index0.ts", "index1.ts", "index2.ts"})
    checkDamage("rm " + name, name + ": ");
  checkDamage("truncate -s 5000 index1.ts", "index1.ts: it is cut off at byte 5000");
  checkDamage(": >index1.ts", "index1.ts: it is empty");
  checkDamage("echo '<html><body>Bad gateway</body></html>' >index1.ts", "index1.ts: it is not video");
  checkDamage(R"(sed -i 's/^index2/#EXT-X-BYTERANGE:999999@0\n&/' index.m3u8)", "before its byte range");
  segment("-hls_segment_type fmp4");
  checkDamage("truncate -s -2000 index1.m4s", "index1.m4s: it is cut off");
  checkDamage("truncate -s 200 index1.m4s", "index1.m4s: it is cut off");
  // A key file may go on after its 16 bytes.
  must("printf 'key.bin\\nkey.bin\\n' >show/keys; head -c 17 key >show/key.bin");
  segment("-hls_key_info_file keys");
  CHECK(picturesFrom("show/index.m3u8").size() == kPictures);
  checkDamage("truncate -s -5 index2.ts", "index2.ts: it cannot be decrypted");
}

TEST_CASE_FIXTURE(Playlists, "what came before a server dropped the connection can be salvaged") {
  must("ffmpeg -v error -i show/index.m3u8 -c copy a.mkv -c copy a.ts -c copy -movflags faststart a.mp4");
  for (const char* name : {"a.mkv", "a.ts", "a.mp4"}) {
    INFO(std::string(name));
    const Bytes file = read(name);
    const WebServer drops([&](const Exchange& exchange) {
      exchange.send(exchange.begin(file, false).first(file.size() * 2 / 3));
    });
    mustFail(packing(drops.url()), 3, "the server hung up before the end; --salvage");
    const size_t count = picturesFrom(drops.url(), " --salvage").size();
    CHECK((count >= kPictures / 3 && count < kPictures));
  }
}

TEST_CASE_FIXTURE(Playlists, "a part that is refused, or that all the rest needs, fails even a salvage") {
  const auto checkBothFail = [&](const std::string& change, std::string_view message) {
    INFO(change);
    must("rm -rf copy; cp -r show copy; cd copy; " + change);
    checkRefused(packing("copy/index.m3u8") + " --salvage", message);
    checkRefused(packing(server.url("/copy/index.m3u8")) + " --salvage", message);
  };
  checkBothFail(fmt::format("sed -i 's,^index2,{}&,' index.m3u8", otherOrigin.url("/")),
                "outside the playlist's");
  checkBothFail("sed -i 's/^index2/pipe:&/' index.m3u8", "'pipe:'");
  checkBothFail(
      R"(mv index.m3u8 v.m3u8; echo error >b.m3u8; printf '#EXTM3U\n#EXT-X-STREAM-INF:\nv.m3u8\n#EXT-X-STREAM-INF:\nb.m3u8\n' >index.m3u8)",
      "b.m3u8: it is not an HLS playlist");
  must("printf 'key.bin\\nkey.bin\\n' >show/keys; head -c 16 key >show/key.bin");
  segment("-hls_key_info_file keys");
  checkBothFail("rm key.bin", "key.bin: ");
}

TEST_SUITE_END();

}  // namespace pxc::test
