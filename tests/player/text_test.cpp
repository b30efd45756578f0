// Plain text, markup and the memory that subtitles take, with no device.
#include <malloc.h>

#include "player/text/ass_text.h"
#include "player/text/blend.h"
#include "player/text/caption.h"
#include "player/text/subtitles.h"
#include "tests/support/devices.h"

namespace pxc::test {
namespace {

Size sizeOfCaption(std::string_view text) {
  static player::Caption caption;
  caption.render(text, {1280, 720});
  return player::blend({caption.images()}).size;
}

struct SubRipTrack {
  static media::Contents describe() {
    media::Contents contents;
    contents.tracks.push_back({media::CodecParameters(allocated(avcodec_parameters_alloc())), {1, 1}});
    contents.tracks[0].parameters->codec_type = AVMEDIA_TYPE_SUBTITLE;
    contents.tracks[0].parameters->codec_id = AV_CODEC_ID_SUBRIP;
    return contents;
  }

  void add(const std::string& text, int64_t second) {
    const media::Packet packet = media::packetOf(viewOf(text));
    packet->pts = second;
    packet->duration = 1;
    subtitles.add(*packet);
  }

  media::Contents contents = describe();
  std::vector<std::string> warnings;
  player::Subtitles subtitles{contents, 0,
                              [this](api::Report, std::string_view text) { warnings.emplace_back(text); }};
};

}  // namespace

TEST_SUITE_BEGIN("player/text");

TEST_CASE("markup in a caption is drawn as text") {
  const Size plain = sizeOfCaption("|ab|");
  if (plain.width == 0) skipSuite("no font is installed");
  for (const char* text :
       {R"(|a{\fs99}b|)", R"(|a\Nb|)", R"(|a\\Nb|)", R"(|a\{\p1}b|)", "|a{hidden}b|", "|a<b>b|"}) {
    INFO(std::string(text));
    const Size size = sizeOfCaption(text);
    CHECK(size.width >= plain.width + 10 * (std::string_view(text).size() - 4));
    CHECK(size.height < plain.height * 3 / 2);
  }
  CHECK(sizeOfCaption("|a\nb|").height > plain.height * 3 / 2);
  CHECK(sizeOfCaption("").width == 0);
}

TEST_CASE("an event's plain text has no tags and no drawings") {
  const auto textOf = [](const std::string& text) {
    return player::plainTextOf("0,0,Default,,0,0,0,," + text);
  };
  CHECK(textOf(R"({\i1}a, b{\i0}\Nc\hd\ne)") == "a, b\nc d e");
  CHECK(textOf(R"({\pos(1,2)\p1}m 0 0 l 9 9{\p0}after)") == "after");
  CHECK(textOf(R"(\{a\} c:\dir {open\)") == R"({a} c:\dir {open\)");
  CHECK(player::plainTextOf("").empty());
}

TEST_CASE_FIXTURE(SubRipTrack, "subtitles that have ended take no memory") {
  const auto play = [&](int64_t from, int64_t to) {
    for (int64_t second = from; second < to; ++second) {
      add(R"({\an8})" + std::string(1000, ' ') + "line" + std::string(3000, ' ') + ".", second);
      REQUIRE(subtitles.moveTo(second * 1000000));
      // There is nothing to draw in a frame with no pixels, but libass is given the event.
      subtitles.render({}, {});
    }
    return mallinfo2().uordblks;
  };
  const size_t before = play(0, 100);
  CHECK(play(100, 1100) < before + kMiB);
  CHECK(warnings.empty());
}

TEST_CASE_FIXTURE(SubRipTrack, "subtitles that cannot be shown are left out, with one warning") {
  SUBCASE("not UTF-8") { add("caf\xe9", 0); }
  SUBCASE("too many") {
    for (int i = 0; i < 20002; ++i) add("a", 0);
  }
  CHECK(warnings.size() == 1);
  subtitles.moveTo(1000000);
  add("later", 1);
  subtitles.moveTo(1000000);
  CHECK(subtitles.text() == "later");
}

TEST_SUITE_END();

}  // namespace pxc::test
