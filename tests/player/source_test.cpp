// Where a player reads from, and what it leaves alone in the process.
#include <csignal>
#include <future>

#include "media/ffmpeg.h"
#include "tests/player/playing.h"
#include "tests/support/web_server.h"

namespace pxc::test {
namespace {

struct CallbackFile {
  pxc_player_source source(bool canSeek) {
    pxc_player_source result{.size = canSeek ? bytes.size() : 0, .user = this};
    result.read = [](void* self, void* to, size_t size) -> int64_t {
      auto& file = *static_cast<CallbackFile*>(self);
      if (file.offset >= file.failAt) return -5;
      const ByteView rest = ByteView(file.bytes).subspan(std::min(file.offset, file.bytes.size()));
      const size_t count = std::min({size, rest.size(), size_t{777}});
      std::copy_n(rest.begin(), count, static_cast<uint8_t*>(to));
      file.offset += count;
      return static_cast<int64_t>(count);
    };
    const auto seek = [](void* self, uint64_t to) {
      static_cast<CallbackFile*>(self)->offset = to;
      return 0;
    };
    if (canSeek) result.seek = seek;
    return result;
  }

  Bytes bytes = film().read("sealed");
  size_t offset = 0;
  size_t failAt = SIZE_MAX;
};

std::vector<void (*)(int)> signalHandlers() {
  std::vector<void (*)(int)> handlers;
  for (int signal = 1; signal < SIGRTMIN; ++signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    handlers.push_back(action.sa_handler);
  }
  return handlers;
}

}  // namespace

TEST_SUITE_BEGIN("player/source");

TEST_CASE("callbacks serve as a file, or as a pipe that goes only forward") {
  for (const bool canSeek : {true, false}) {
    CallbackFile file;
    const Playing playing(file.source(canSeek));
    mustPlay(playing.start({.flags = PXC_PLAYER_UNTIMED, .start = 6000000}));
    CHECK(playing.reach(30).shown == 1);
    CHECK(pxc_player_seek(playing.get(), 1000000) == (canSeek ? PXC_OK : PXC_ERROR_UNSUPPORTED));
    CHECK(playing.reach(canSeek ? 5 : 31).shown == 2);
    CHECK(playing.finish() == PXC_OK);
  }
}

TEST_CASE("a failed read, and a change to a track that is not played, end playback for good") {
  CallbackFile file;
  pxc_status expected = PXC_ERROR_IO;
  SUBCASE("a failed read") { file.failAt = file.bytes.size() - 100000; }
  // The noise is nearly all of the file's second half.
  SUBCASE("a change") {
    file.bytes[file.bytes.size() - 100000] ^= 1;
    expected = PXC_ERROR_AUTHENTICATION;
  }
  const Playing playing(file.source(false));
  mustPlay(playing.start({.flags = PXC_PLAYER_UNTIMED}));
  CHECK(playing.finish() == expected);
  if (expected == PXC_ERROR_IO) CHECK(playerErrorSays("the read callback returned -5"));
  CHECK(playing.finish() == expected);
}

TEST_CASE("two players work at once, and change no signal's handler and not FFmpeg's log level") {
  setenv("no_proxy", "*", 1);  // NOLINT(concurrency-mt-unsafe): no other thread reads it yet
  const WebServer server(film().read("sealed"), true);
  film().must("mkfifo pipe");
  const auto stalling = film().start("{ head -c -1000 sealed; sleep 100; } >pipe");
  av_log_set_level(AV_LOG_FATAL);
  const auto handlers = signalHandlers();
  {
    const Playing remote(server.url());
    const Playing piped(film().path("pipe"));
    auto other = std::async(std::launch::async, [&] {
      mustPlay(remote.start({.flags = PXC_PLAYER_UNTIMED, .audio_rate = 44100, .audio_channels = 1}));
      return remote.finish();
    });
    mustPlay(piped.start({.flags = PXC_PLAYER_UNTIMED, .subtitle_track = 1}));
    piped.reach(10);
    CHECK(filmPictureNumber(piped.draw({.caption = "text"}).pixels.data()) == 10);
    CHECK(other.get() == PXC_OK);
    CHECK(filmPictureNumber(remote.draw().pixels.data()) == kFilmPictures - 1);
  }
  CHECK(signalHandlers() == handlers);
  CHECK(av_log_get_level() == AV_LOG_FATAL);
}

TEST_SUITE_END();

}  // namespace pxc::test
