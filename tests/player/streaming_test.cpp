// The player on DASH and HLS: tracks and seeks, and then in real time from nginx.
#include <thread>

#include "tests/player/playing.h"
#include "tests/support/video/streams.h"

namespace pxc::test {
namespace {

using StreamClock = std::chrono::steady_clock;

// What a viewer would have seen. Times are in seconds.
struct Watching {
  explicit Watching(const std::string& url) : player(url) {
    mustPlay(player.start({.flags = PXC_ALLOW_UNPROTECTED}));
  }

  double elapsed() const { return std::chrono::duration<double>(StreamClock::now() - opened).count(); }

  void until(const std::function<bool()>& isDone) {
    for (const double deadline = elapsed() + 90; state.ended == 0 && !isDone();) {
      REQUIRE(elapsed() < deadline);
      const uint64_t before = std::exchange(state, player.update()).shown;
      if (state.shown > before) {
        if (before == 0) firstPicture = elapsed();
        if (before > 1) longestGap = std::max(longestGap, elapsed() - latestPicture);
        latestPicture = elapsed();
        if (widths.empty() || widths.back() != state.width) widths.push_back(state.width);
      }
      std::this_thread::sleep_for(std::chrono::microseconds(state.wait));
    }
  }
  void during(double seconds) {
    until([&, end = elapsed() + seconds] { return elapsed() > end; });
  }
  // Returns how far the player is behind where it would be had it never stopped.
  double lag() const { return elapsed() - firstPicture - static_cast<double>(state.position) / 1e6; }

  StreamClock::time_point opened = StreamClock::now();
  Playing player;
  pxc_player_state state{};
  double firstPicture = 0;
  double latestPicture = 0;
  double longestGap = 0;
  std::vector<uint32_t> widths;
};

size_t requestsFor(const WebServer& server, std::string_view name) {
  return std::ranges::count_if(
      server.requests(), [&](const std::string& request) { return request.find(name) != std::string::npos; });
}

}  // namespace

TEST_SUITE_BEGIN("player/streaming");

TEST_CASE_FIXTURE(Streams,
                  "only the chosen tracks are fetched, and a seek or a change of track lands on its time") {
  engine();
  encode("video.mp4", {160, 90}, 4);
  encodeTone("first.mp4", 4);
  encodeTone("second.mp4", 4, "-af volume=0");
  write("words.vtt", viewOf("WEBVTT\n\n00:02.200 --> 00:03.400\nHello\n"));
  std::string all =
      "'in=words.vtt,stream=0,segment_template=s/words-$Number$.vtt,playlist_name=words.m3u8,language=de' ";
  for (const auto& [name, language] : {std::pair{"video", "en"}, {"first", "en"}, {"second", "fr"}})
    all += fmt::format(
        "'in={0}.mp4,stream=0,init_segment=s/{0}.mp4,segment_template=s/"
        "{0}-$Number$.m4s,playlist_name={0}.m3u8,language={1}' ",
        name, language);
  package(all +
          "--default_language en --generate_static_live_mpd --mpd_output s/stream.mpd "
          "--hls_master_playlist_output s/master.m3u8");
  for (const char* manifest : {"/stream.mpd", "/master.m3u8"}) {
    INFO(std::string(manifest));
    const WebServer server([this](const Exchange& exchange) { exchange.serveFolder(path("s")); });
    const Playing player(server.url(manifest));
    const auto info = player.ask<pxc_player_info>(pxc_player_get_info);
    CHECK((info.width == 160 && info.duration == 4000000 && info.can_seek != 0 && info.is_live == 0));
    mustPlay(player.start({.flags = PXC_PLAYER_UNTIMED | PXC_ALLOW_UNPROTECTED,
                           .subtitle_track = PXC_TRACK_NONE,
                           .audio_rate = 48000,
                           .audio_channels = 2}));
    const auto loudnessUpTo = [&](int64_t time) {
      std::vector<float> samples = {0};
      for (pxc_player_state state{}; state.picture_time < time; player.takeAudio(samples))
        state = player.update();
      CHECK(samples.size() > 48000);
      return std::ranges::max(samples);
    };
    CHECK(loudnessUpTo(1000000) > 0.05);
    CHECK((requestsFor(server, "first-2") > 0 && requestsFor(server, "second-2") == 0 &&
           requestsFor(server, "words-") == 0));
    mustPlay(pxc_player_select_track(player.get(), PXC_TRACK_AUDIO, 2));
    CHECK(loudnessUpTo(2000000) < 0.001);
    mustPlay(pxc_player_select_track(player.get(), PXC_TRACK_SUBTITLE, 1));
    for (const int64_t time : {3300000, 700000, 2200000}) {
      const uint64_t shown = player.ask<pxc_player_state>(pxc_player_get_state).shown;
      mustPlay(pxc_player_seek(player.get(), time));
      pxc_player_state state = player.update();
      while (state.shown == shown) state = player.update();
      CHECK(state.picture_time == time);
      CHECK(std::string(state.subtitle) == (time > 2000000 ? "Hello" : ""));
    }
    CHECK(player.finish() == PXC_OK);
  }
}

TEST_CASE_FIXTURE(Streams, "several files play as one title, and whole segments need permission") {
  engine();
  const std::string video = path("encrypted/cenc.mp4");
  const std::string audio = path("encrypted/cenc-audio.mp4");
  const char* more = video.c_str();
  const Playing player({.location = audio.c_str(), .more_locations = &more, .more_location_count = 1});
  mustPlay(pxc_player_load_keys(player.get(), path("keys").c_str()));
  mustPlay(player.start({.flags = PXC_PLAYER_UNTIMED | PXC_ALLOW_UNPROTECTED}));
  CHECK(player.finish() == PXC_OK);
  CHECK(player.ask<pxc_player_state>(pxc_player_get_state).shown == 30);
  CHECK(player.ask<pxc_player_info>(pxc_player_get_info).track_count == 2);

  const std::string play = "pixelcrypt play encrypted/hls/index.m3u8 --key encrypted/hls/key.bin --headless";
  CHECK(must(play + " --allow-unprotected --start 2.55 --dump shown")
            .says("whole segments in AES-128 are decrypted on the CPU"));
  CHECK(list("shown").size() == 5);
  if (onDiscreteGpu())
    CHECK(run("env -u PIXELCRYPT_ALLOW_UNPROTECTED " + play).says("refused: whole segments"));
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("player/streaming:timed");

TEST_CASE_FIXTURE(Streams, "it starts within a second, and follows a link that slows and drops with no gap") {
  engine();
  // At this frame rate the player holds 56 seconds, so only what follows them meets the slow link.
  makeLadder(75);
  const StreamServer server(*this);
  // The first start fills the driver's shader cache.
  Watching(server.url("ladder/master.m3u8")).during(0.5);
  Watching watching(server.url("ladder/stream.mpd"));
  watching.during(1);
  must("touch slow");
  watching.during(3);
  server.killWorker();
  must("touch down");
  watching.during(2);
  must("rm down");
  watching.during(3);
  must("rm slow");
  watching.until([] { return false; });
  MESSAGE("first picture after ", watching.firstPicture, " s; longest gap ", watching.longestGap, " s");
  CHECK(watching.firstPicture < 1);
  CHECK(watching.longestGap < 0.25);
  CHECK(watching.state.shown == 750);
  REQUIRE(watching.widths.size() >= 3);
  CHECK(std::ranges::equal(std::span(watching.widths).last(3), std::array{320U, 256U, 320U}));
}

TEST_CASE_FIXTURE(Streams, "it returns to the live edge after an outage, and stays behind after a pause") {
  engine();
  encode("video.mp4", {160, 90}, 120);
  encodeTone("tone.mp4", 120);
  must("mkdir live");
  const auto encoder = start(
      "exec ffmpeg -v error -re -i video.mp4 -re -i tone.mp4 -map 0 -map 1 -c copy -seg_duration 0.5 "
      "-window_size 30 -hls_playlist 1 live/stream.mpd");
  const StreamServer server(*this);
  REQUIRE(eventually([&] { return has("live/chunk-stream0-00008.m4s"); }));
  for (const char* manifest : {"live/stream.mpd", "live/master.m3u8"}) {
    INFO(std::string(manifest));
    Watching watching(server.url(manifest));
    CHECK(watching.player.ask<pxc_player_info>(pxc_player_get_info).is_live != 0);
    watching.during(5);
    CHECK(watching.longestGap < 0.25);
    must("touch down");
    watching.during(6);
    CHECK(watching.lag() > 3);
    must("rm down");
    watching.during(5);
    MESSAGE("behind by ", watching.lag(), " s after the outage");
    CHECK(watching.lag() < 1.5);
    const double atEdge = watching.lag();
    mustPlay(pxc_player_pause(watching.player.get(), 1));
    watching.during(4);
    mustPlay(pxc_player_pause(watching.player.get(), 0));
    watching.during(1);
    CHECK(watching.lag() - atEdge > 3);
    mustPlay(pxc_player_seek(watching.player.get(), watching.state.position + 60000000));
    watching.during(1);
    CHECK(std::abs(watching.lag() - atEdge) < 1.5);
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
