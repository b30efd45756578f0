#include "tests/support/video/film.h"

namespace pxc::test {
namespace {

constexpr const char* kFilmSubRip = R"(1
00:00:01,000 --> 00:00:03,000
<i>Fish</i> & chips, 1 < 2
señor

2
00:00:05,000 --> 00:00:06,000
The end
)";

constexpr const char* kFilmAss = R"([Script Info]
ScriptType: v4.00+
PlayResX: 320
PlayResY: 180

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, OutlineColour, BorderStyle, Outline, Alignment, ScaleX, ScaleY
Style: Sign,DejaZz Serif,30,&H4000FFFF,&H00000080,1,2,5,100,100

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:01.00,0:00:03.00,Sign,,0,0,0,,{\pos(150,50)\frz10}A sign,\Ntilted
)";

constexpr const char* kFilmChapters = R"(;FFMETADATA1
title=A film
[CHAPTER]
TIMEBASE=1/1
START=0
END=2
title=Opening
[CHAPTER]
TIMEBASE=1/1
START=2
END=6
title={\\b1}Middle
[CHAPTER]
TIMEBASE=1/1
START=6
END=8
)";

// A font's names are stored in ASCII and in UTF-16.
Bytes renamedFont(Bytes font) {
  using namespace std::string_view_literals;
  for (const auto& [from, to] : {std::pair{"DejaVu"sv, "DejaZz"sv}, {"a\0V\0u"sv, "a\0Z\0z"sv}}) {
    for (auto at = font.begin(); (at = std::search(at, font.end(), from.begin(), from.end())) != font.end();)
      at = std::ranges::copy(to, at).out;
  }
  return font;
}

}  // namespace

void makeFilm(const Sandbox& sandbox) {
  sandbox.need({"ffmpeg", "fc-match"});
  if (!sandbox.must("cp \"$(fc-match -f %{file} 'DejaVu Serif')\" font.ttf && fc-match 'DejaVu Serif'")
           .says("DejaVuSerif"))
    skipSuite("the font DejaVu Serif is not installed");
  sandbox.write("font.ttf", renamedFont(sandbox.read("font.ttf")));
  sandbox.write("1.srt", viewOf(kFilmSubRip));
  // This is one segment of Blu-ray subtitles, which ends a display set.
  sandbox.write("2.sup", hex("50470000000000000000800000"));
  sandbox.write("3.ass", viewOf(kFilmAss));
  sandbox.write("chapters", viewOf(kFilmChapters));
  sandbox.must(
      "ffmpeg -v error -f lavfi -i "
      "\"color=s=32x18:r=5:d=8,format=gbrp,geq=r='20+5*N':g=60:b=128,scale=320:180\" "
      "-f lavfi -i anoisesrc=d=8:seed=1:a=0.9 -f lavfi -i sine=d=8:r=48000 -i 1.srt -f sup -i 2.sup -i 3.ass "
      "-i chapters "
      "-map 0 -map 1 -map 2 -map 3 -map 4 -map 5 -map_metadata 6 -c:v ffv1 -c:a flac -ac 2 -sample_fmt s16 "
      "-c:s copy "
      "-metadata:s:a:0 language=eng -metadata:s:a:1 language=fra -metadata:s:a:1 title=Commentaire "
      "-disposition:a:0 0 -disposition:a:1 default -disposition:s 0 -default_mode passthrough "
      "-attach font.ttf -metadata:s:t mimetype=font/ttf film.mkv && "
      "pixelcrypt pack film.mkv --codec jpeg -o sealed --key key");
}

}  // namespace pxc::test
