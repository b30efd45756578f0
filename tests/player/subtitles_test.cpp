// Subtitles through the C API and the command line, against FFmpeg's own drawing of them.
#include "tests/player/playing.h"

namespace pxc::test {
namespace {

// FFmpeg does not tell libass the picture's size, so glyphs land up to an eighth of a pixel apart. A missing
// or wrong glyph differs by more than 120.
constexpr int kSubtitleTolerance = 64;

Bytes drawnByFfmpeg(int picture, std::optional<int> subtitle) {
  film().must(fmt::format(
      "ffmpeg -v error -y -i film.mkv -vf 'format=rgb24{},select=eq(n\\,{})' -frames 1 -f rawvideo drawn",
      subtitle ? fmt::format(",subtitles=film.mkv:si={}", *subtitle - 1) : "", picture));
  return film().read("drawn");
}

}  // namespace

TEST_SUITE_BEGIN("player/subtitles");

TEST_CASE("subtitles are drawn in their time and their attached font, also when chosen in mid-line") {
  const Playing playing;
  mustPlay(playing.start({.flags = PXC_PLAYER_UNTIMED, .subtitle_track = 1}));
  for (int number = 0; number < kFilmPictures; ++number) {
    const char* expected = number >= 5 && number < 15    ? "Fish & chips, 1 < 2\nseñor"
                           : number >= 25 && number < 30 ? "The end"
                                                         : "";
    CHECK(std::string(playing.reach(number).subtitle) == expected);
    if (number == 14 || number == 15)
      CHECK(reference::largestDifference(playing.draw().pixels, drawnByFfmpeg(number, 1)) <=
            kSubtitleTolerance);
  }

  mustPlay(pxc_player_seek(playing.get(), 13 * kFilmPictureTime));
  playing.reach(13);
  mustPlay(pxc_player_select_track(playing.get(), PXC_TRACK_SUBTITLE, 3));
  CHECK(std::string(playing.reach(13).subtitle) == "A sign,\ntilted");
  CHECK(reference::largestDifference(playing.draw().pixels, drawnByFfmpeg(13, 3)) <= kSubtitleTolerance);
  mustPlay(pxc_player_select_track(playing.get(), PXC_TRACK_SUBTITLE, PXC_TRACK_NONE));
  CHECK(reference::largestDifference(playing.draw().pixels, drawnByFfmpeg(13, {})) <= kSubtitleTolerance);
}

TEST_CASE("WebVTT and mov_text are read, and a forced or default track plays unasked") {
  for (const char* options :
       {"-c:s webvtt -disposition:s forced -f matroska", "-c:s mov_text -disposition:s default -f mp4"}) {
    film().must(
        fmt::format("ffmpeg -v error -y -i film.mkv -map v -map s:0 -map_chapters -1 -s 32x18 -c:v mpeg4 {} "
                    "other && pixelcrypt pack other --codec jpeg -o other.sealed --key key --force",
                    options));
    const Playing playing(film().path("other.sealed"));
    mustPlay(playing.start({.flags = PXC_PLAYER_UNTIMED, .start = 5400000}));
    CHECK(std::string(playing.reach(27).subtitle) == "The end");
    CHECK(std::string(playing.reach(30).subtitle).empty());
  }
}

TEST_CASE("play takes tracks by their numbers") {
  const std::string play = "pixelcrypt play sealed --key key --headless ";
  film().must(play + "--start 2 --frames 1 --audio 0 --subtitle 3 --dump shown");
  CHECK(reference::largestDifference(film().picture("shown", 1).pixels, drawnByFfmpeg(10, 3)) <=
        kSubtitleTolerance);
  film().mustFail(play + "--subtitle 4", 2,
                  "there is no subtitle track 4; the video has 1 (subrip), 2 (hdmv_pgs_subtitle), 3 (ass)");
}

TEST_SUITE_END();

}  // namespace pxc::test
