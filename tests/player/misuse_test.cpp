#include "tests/player/playing.h"

namespace pxc::test {

TEST_SUITE_BEGIN("player/misuse");

TEST_CASE("a source must be well formed, and be a protected file") {
  const auto open = [](const pxc_player_source* source) {
    pxc_player* player = nullptr;
    const pxc_status status = pxc_player_open(source, &player);
    CHECK(player == nullptr);
    return status;
  };
  CHECK(open(nullptr) == PXC_ERROR_ARGUMENT);
  auto source = sized<pxc_player_source>();
  CHECK(open(&source) == PXC_ERROR_ARGUMENT);
  source.read = [](void*, void*, size_t size) { return static_cast<int64_t>(size + 1); };
  CHECK(open(&source) == PXC_ERROR_IO);
  const std::string clear = film().path("film.mkv");
  source.location = clear.c_str();
  CHECK(open(&source) == PXC_ERROR_ARGUMENT);
  source.read = nullptr;
  CHECK(open(&source) == PXC_ERROR_FORMAT);
  source.struct_size = 8;
  CHECK(open(&source) == PXC_ERROR_ARGUMENT);
  pxc_player_destroy(nullptr);
  CHECK(pxc_player_seek(nullptr, 0) == PXC_ERROR_ARGUMENT);
  CHECK(pxc_player_read_audio(nullptr, nullptr, 0, nullptr) == PXC_ERROR_ARGUMENT);
}

TEST_CASE("a wrong call changes nothing") {
  const Playing playing;
  pxc_player* player = playing.get();
  auto state = sized<pxc_player_state>();
  CHECK(pxc_player_update(player, &state) == PXC_ERROR_STATE);
  CHECK(pxc_player_load_keys(player, film().path("absent").c_str()) == PXC_ERROR_IO);
  CHECK(pxc_player_import_keys(player, "not a key", 9) == PXC_ERROR_WRONG_KEY);
  const pxc_vulkan_device device = query(pxc_engine_get_vulkan, engine());
  for (const pxc_player_options& options : {pxc_player_options{.start = -1},
                                            {.start = 8000000},
                                            {.audio_rate = 48000},
                                            {.audio_rate = 1, .audio_channels = 2},
                                            {.audio_latency = -1},
                                            {.flags = PXC_PLAYER_OPENGL, .device = &device}})
    CHECK(playing.start(options) == PXC_ERROR_ARGUMENT);
  CHECK(playing.start({.flags = 1 << 20}) == PXC_ERROR_UNSUPPORTED);
  mustPlay(playing.start({.flags = PXC_PLAYER_UNTIMED, .subtitle_track = 1}));
  CHECK(playing.start({}) == PXC_ERROR_STATE);

  CHECK(pxc_player_select_track(player, PXC_TRACK_AUDIO, 3) == PXC_ERROR_ARGUMENT);
  CHECK(playerErrorSays("there is no audio track 3; the video has 1 (flac, eng), 2 (flac, fra)"));
  CHECK(pxc_player_select_track(player, PXC_TRACK_SUBTITLE, 2) == PXC_ERROR_UNSUPPORTED);
  CHECK(playerErrorSays("hdmv_pgs_subtitle"));
  CHECK(pxc_player_select_track(player, PXC_TRACK_VIDEO, 1) == PXC_ERROR_ARGUMENT);
  auto chapter = sized<pxc_player_chapter>();
  CHECK(pxc_player_get_chapter(player, 3, &chapter) == PXC_ERROR_ARGUMENT);
  CHECK(pxc_player_update(player, nullptr) == PXC_ERROR_ARGUMENT);
  CHECK(pxc_player_pause(player, 1) == PXC_ERROR_STATE);
  CHECK(pxc_player_read_audio(player, nullptr, 0, nullptr) == PXC_ERROR_STATE);
  auto texture = sized<pxc_player_texture>();
  CHECK(pxc_player_draw_gl(player, nullptr, &texture) == PXC_ERROR_STATE);
  CHECK(statusOf([&] { playing.draw({.width = 10}); }) == PXC_ERROR_ARGUMENT);
  CHECK(statusOf([&] { playing.draw({.width = 16385, .height = 1}); }) == PXC_ERROR_LIMIT);
  CHECK(statusOf([&] { playing.draw({.caption = std::string(4097, 'a').c_str()}); }) == PXC_ERROR_LIMIT);

  CHECK(std::ranges::max(playing.draw().pixels) == 0);
  CHECK(std::string(playing.reach(5).subtitle).starts_with("Fish"));
}

TEST_CASE("a start that fails names its cause, and cannot be repeated") {
  const Playing playing;
  SUBCASE("a wrong key") {
    mustPlay(pxc_player_import_keys(playing.get(), std::string(32, '1').data(), 32));
    CHECK(playing.start({}) == PXC_ERROR_WRONG_KEY);
  }
  SUBCASE("no OpenGL context") {
    CHECK(playing.start({.flags = PXC_PLAYER_OPENGL}) == PXC_ERROR_STATE);
    CHECK(playerErrorSays("context"));
  }
  CHECK(playing.start({}) == PXC_ERROR_STATE);
  CHECK(pxc_player_seek(playing.get(), 0) == PXC_ERROR_STATE);
}

TEST_CASE("an unprotected GPU is refused, or else reported once") {
  const Playing refused;
  const Playing allowed;
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment
  unsetenv("PIXELCRYPT_ALLOW_UNPROTECTED");
  CHECK(refused.start({}) == (onDiscreteGpu() ? PXC_OK : PXC_ERROR_UNPROTECTED));
  if (!onDiscreteGpu()) CHECK(std::string(pxc_player_error_message()).ends_with("Use a discrete GPU"));
  CHECK(allowed.start({.flags = PXC_ALLOW_UNPROTECTED}) == PXC_OK);
  setenv("PIXELCRYPT_ALLOW_UNPROTECTED", "1", 1);
  // NOLINTEND(concurrency-mt-unsafe)
  const auto isRisk = [](const auto& message) { return message.first == PXC_PLAYER_RISK; };
  CHECK(std::ranges::count_if(allowed.messages, isRisk) == (onDiscreteGpu() ? 0 : 1));
}

TEST_CASE("a window's detour is refused, or else reported with the other risks") {
  const Playing allowed;
  CHECK(allowed.start({.flags = PXC_ALLOW_UNPROTECTED, .window_detour = "the display is remote"}) == PXC_OK);
  REQUIRE(allowed.messages.size() == 1);
  CHECK(allowed.messages[0].first == PXC_PLAYER_RISK);
  CHECK(allowed.messages[0].second.ends_with("to the screen, because the display is remote"));

  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment
  unsetenv("PIXELCRYPT_ALLOW_UNPROTECTED");
  CHECK(Playing().start({.window_detour = "the display is remote"}) == PXC_ERROR_UNPROTECTED);
  setenv("PIXELCRYPT_ALLOW_UNPROTECTED", "1", 1);
  // NOLINTEND(concurrency-mt-unsafe)
  CHECK(playerErrorSays(onDiscreteGpu() ? "the display is remote" : "Use a discrete GPU"));
}

TEST_SUITE_END();

}  // namespace pxc::test
