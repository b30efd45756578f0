// Pictures, audio, tracks and time, through the C API, against FFmpeg's decoding of the source.
#include "tests/player/playing.h"

#include <malloc.h>

#include "tests/support/video/encrypted_files.h"
#include "vk/commands.h"

namespace pxc::test {
namespace {

constexpr pxc_player_options kUntimedStereo = {
    .flags = PXC_PLAYER_UNTIMED, .audio_rate = 48000, .audio_channels = 2};

int drawnNumber(const Playing& playing) { return filmPictureNumber(playing.draw().pixels.data()); }

// Matroska rounds times to a millisecond, so after a seek the samples may lie that far from their true place.
bool isExcerptNear(const std::vector<float>& whole, int64_t time, const std::vector<float>& part) {
  const int64_t frame = time * 48 / 1000;
  for (int64_t at = std::max<int64_t>(frame - 48, 0); at <= frame + 48; ++at) {
    if (2 * at + part.size() <= whole.size() && std::equal(part.begin(), part.end(), whole.begin() + 2 * at))
      return true;
  }
  return false;
}

}  // namespace

TEST_SUITE_BEGIN("player/playing");

TEST_CASE("the header is known before the start, and the tracks and chapters after it") {
  const Playing playing;
  auto info = playing.ask<pxc_player_info>(pxc_player_get_info);
  CHECK(Size{info.width, info.height} == kFilmSize);
  CHECK(info.duration == 8000000);
  CHECK((info.can_seek == 1 && info.wants_video_decoder == 0 && info.track_count == 0));
  mustPlay(playing.start({}));
  info = playing.ask<pxc_player_info>(pxc_player_get_info);
  CHECK(std::string(info.title) == "A film");

  std::string listed;
  for (uint32_t index = 0; index < info.track_count; ++index) {
    const auto track = playing.ask<pxc_player_track>(pxc_player_get_track, index);
    if (track.kind == PXC_TRACK_VIDEO) continue;
    listed +=
        fmt::format("{}{} {} {} {} {}{}{}; ", "vasd"[track.kind], track.number, track.codec, track.language,
                    track.title, track.is_default, track.is_playable, track.is_selected);
  }
  CHECK(listed ==
        "a1 flac eng  010; a2 flac fra Commentaire 111; s1 subrip   010; s2 hdmv_pgs_subtitle   000; s3 ass  "
        " 010; ");
  listed.clear();
  for (uint32_t index = 0; index < info.chapter_count; ++index) {
    const auto chapter = playing.ask<pxc_player_chapter>(pxc_player_get_chapter, index);
    listed += fmt::format("{}-{} {}; ", chapter.start, chapter.end, chapter.title);
  }
  CHECK(listed == R"(0-2000000 Opening; 2000000-6000000 {\b1}Middle; 6000000-8000000 ; )");
}

TEST_CASE(
    "an untimed player gives every picture and every sample, and follows a seek and a change of track") {
  const Playing playing;
  mustPlay(playing.start(kUntimedStereo));
  std::vector<float> samples;
  int count = 0;
  for (pxc_player_state state{}; state.ended == 0;) {
    state = playing.update();
    const int64_t expected = std::ssize(samples) * 1000 / 96;
    CHECK(std::abs(playing.takeAudio(samples).value_or(expected) - expected) <= 1);
    if (state.shown == static_cast<uint64_t>(count)) continue;
    CHECK((state.redraw == 1 && state.picture_time == count * kFilmPictureTime));
    if (count % 13 == 0) CHECK(drawnNumber(playing) == count);
    ++count;
  }
  CHECK(count == kFilmPictures);
  CHECK(samples == filmAudio(2));

  mustPlay(pxc_player_seek(playing.get(), 5300000));
  mustPlay(pxc_player_select_track(playing.get(), PXC_TRACK_AUDIO, 1));
  samples.clear();
  std::optional<int64_t> start;
  std::optional<int64_t> firstPicture;
  for (pxc_player_state state{}; state.ended == 0;) {
    state = playing.update();
    if (const auto time = playing.takeAudio(samples); !start) start = time;
    if (!firstPicture && state.shown > kFilmPictures) firstPicture = state.picture_time;
  }
  CHECK(firstPicture == 5200000);
  CHECK(start == 5300000);
  CHECK(std::abs(std::ssize(samples) - int64_t{2700} * 96) <= 96);
  CHECK(isExcerptNear(filmAudio(1), 5300000, samples));
}

TEST_CASE("a timed player steps, seeks and waits at the end, and gives the audio of its position") {
  const Playing playing;
  mustPlay(playing.start({.start = 2100000, .audio_track = 1, .audio_rate = 48000, .audio_channels = 2}));
  mustPlay(pxc_player_pause(playing.get(), 1));
  CHECK(playing.reach(10).position == 2100000);
  mustPlay(pxc_player_step(playing.get(), 1));
  playing.reach(11);
  mustPlay(pxc_player_step(playing.get(), -1));
  playing.reach(10);
  // The next picture is decoded ahead, and must not show.
  playing.update();
  CHECK(drawnNumber(playing) == 10);
  CHECK(playing.update().redraw == 0);

  std::vector<float> samples(2048, 1);
  const auto listen = [&] {
    return playing.ask<pxc_player_audio>(pxc_player_read_audio, samples.data(), 1024);
  };
  CHECK(listen().frames == 1024);
  CHECK(std::ranges::count(samples, 0) == 2048);
  mustPlay(pxc_player_pause(playing.get(), 0));
  const std::vector<float> wanted = filmAudio(1);
  CHECK(eventually([&] {
    playing.update();
    const int64_t time = listen().time;
    return time >= 2000000 && isExcerptNear(wanted, time, samples);
  }));

  mustPlay(pxc_player_seek(playing.get(), INT64_MAX));
  const pxc_player_state held = playing.reach(kFilmPictures - 1);
  CHECK((held.paused == 1 && held.ended == 0 && held.position == held.duration));
  mustPlay(pxc_player_pause(playing.get(), 0));
  CHECK(playing.finish() == PXC_OK);
}

TEST_CASE("on the application's device, a picture is fitted to the view, and comes with a semaphore") {
  const vk::Device device(query(pxc_engine_get_vulkan, engine()));
  const Playing playing;
  mustPlay(playing.start({.flags = PXC_PLAYER_UNTIMED, .device = &device.handles()}));
  CHECK(playing.ask<pxc_vulkan_device>(pxc_player_get_vulkan).device == device.handle());
  playing.reach(3);

  const vk::Handle<VkSemaphore> read = vk::makeTimeline(device);
  vk::Commands commands(device);
  pxc_player_image image{};
  for (uint64_t turn = 1; turn <= 2; ++turn) {
    commands.begin();
    commands.submit({image.semaphore, image.value}, {read.get(), turn});
    const pxc_player_view view = {sizeof view, 160, 200, nullptr, read.get(), turn};
    image = playing.ask<pxc_player_image>(pxc_player_draw_vulkan, &view);
    commands.wait();
    CHECK(image.value == turn);
    // A driver may signal the semaphore a moment after the fence.
    CHECK(eventually([&] {
      uint64_t reached = 0;
      vk::check(device->vkGetSemaphoreCounterValueKHR(device.handle(), image.semaphore, &reached),
                "read a semaphore");
      return reached == turn;
    }));
  }
  const reference::Rgb fitted = playing.draw({.width = 160, .height = 200});
  for (size_t y = 0; y < 200; ++y) CHECK((fitted.pixels[y * 3 * 160 + 2] > 100) == (y >= 55 && y < 145));
}

TEST_CASE("the tracks of an MP4 with Common Encryption can be chosen too") {
  film().must("ffmpeg -v error -i film.mkv -map v -map a -pix_fmt yuv420p -qp 4 -c:a alac clear.mp4");
  encryptWithFfmpeg(film(), "-i clear.mp4 -map v -map a");
  const Playing playing(film().path("encrypted.mp4"));
  CHECK(playing.ask<pxc_player_info>(pxc_player_get_info).wants_video_decoder == 1);
  pxc_player_options options = kUntimedStereo;
  options.audio_track = 1;
  mustPlay(playing.start(options));
  std::vector<float> samples;
  for (bool ended = false; !ended; playing.takeAudio(samples)) ended = playing.update().ended != 0;
  CHECK(samples == filmAudio(1));
  CHECK(drawnNumber(playing) == kFilmPictures - 1);
}

TEST_CASE_FIXTURE(Sandbox, "audio that is not read takes no memory") {
  must(
      "ffmpeg -v error -f lavfi -i color=s=32x32:r=0.1:d=200 -f lavfi -i anullsrc=r=8000:d=200 -c:v ffv1 "
      "-c:a "
      "flac "
      "-frame_size 8000 long.mkv && pixelcrypt pack long.mkv --codec jpeg -o sealed --key key");
  const Playing playing(path("sealed"));
  mustPlay(playing.start(kUntimedStereo));
  while (playing.update().shown < 2) continue;
  const size_t before = mallinfo2().uordblks + mallinfo2().hblkhd;
  CHECK(playing.finish() == PXC_OK);
  // Its samples come to 73 MiB.
  CHECK(mallinfo2().uordblks + mallinfo2().hblkhd < before + 8 * kMiB);
}

TEST_SUITE_END();

}  // namespace pxc::test
