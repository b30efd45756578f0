// The parsers of manifests and subtitles, against values worked out from the standards.
#include <fstream>
#include <random>

#include "media/manifest/dash.h"
#include "media/manifest/hls.h"
#include "media/text/cues.h"
#include "tests/fuzz/manifest_harness.h"
#include "tests/fuzz/parser_harness.h"
#include "tests/support/devices.h"

namespace pxc::test {
namespace {

Bytes storedManifest(const std::string& name) {
  std::ifstream file(dataFile("manifests") / name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

media::Presentation presentationOf(const Bytes& text) {
  return (text[0] == '#' ? media::parseHls
                         : media::parseDash)({text, "http://host.invalid/a/b/manifest?token"});
}

Bytes bytesOfText(const std::string& text) { return {text.begin(), text.end()}; }

using Lines = std::vector<std::string>;

// Each line has the milliseconds, the URL, and any range and IV.
Lines segmentsIn(const media::Period& period, MemoryServer& server, size_t representation = 0) {
  const media::SegmentIndex index = period.sets[0].representations.at(representation).readIndex(server);
  Lines lines;
  for (auto segment = index.containing(INT64_MIN); segment; segment = index.following(segment->end)) {
    const media::Resource& media = segment->media;
    lines.push_back(fmt::format("{}-{} {}{}{}", segment->start / 1000, segment->end / 1000, media.url,
                                media.end != UINT64_MAX ? fmt::format(" {}-{}", media.start, media.end) : "",
                                media.iv ? " " + toHex(*media.iv).substr(28) : ""));
  }
  return lines;
}

std::string playlistFrom(int sequence, std::initializer_list<int> seconds) {
  std::string text = fmt::format("#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXT-X-MEDIA-SEQUENCE:{}\n", sequence);
  for (const int duration : seconds) text += fmt::format("#EXTINF:{},\n/{}\n", duration, sequence++);
  return text;
}

}  // namespace

TEST_SUITE_BEGIN("media/manifest");

TEST_CASE("templates, timelines, lists and ranges name the right segments in each period") {
  const Bytes indexed = storedManifest("../encrypted/cens.mp4");
  MemoryServer server([&](const std::string&) { return ByteView(indexed); });
  const media::Presentation presentation = presentationOf(storedManifest("periods.mpd"));
  REQUIRE(presentation.periods.size() == 3);
  CHECK(segmentsIn(presentation.periods[0], server) ==
        Lines{"0-3000 http://host.invalid/a/cdn/a/009-500$.m4s",
              "3000-6000 http://host.invalid/a/cdn/a/010-500$.m4s",
              "6000-9000 http://host.invalid/a/cdn/a/011-500$.m4s"});
  Lines timeline;
  for (const auto& [times, name] : {std::pair{"7000-9000", 100},
                                    {"9000-11000", 120},
                                    {"11000-11500", 140},
                                    {"13000-15000", 160},
                                    {"15000-17000", 180}})
    timeline.push_back(fmt::format("{} http://other.invalid/b%20c/{}.m4s?a=1&b=2", times, name));
  CHECK(segmentsIn(presentation.periods[1], server) == timeline);
  CHECK(segmentsIn(presentation.periods[2], server) ==
        Lines{"17000-20000 http://host.invalid/a/cdn/all.mp4 100-200",
              "20000-23000 http://host.invalid/a/cdn/last.m4s"});
  const media::Representation& first = presentation.periods[0].sets[0].representations[0];
  CHECK((toHex(first.keyId.value()) == "00112233445566778899aabbccddeeff" && first.scheme == Scheme::Cbcs &&
         first.size.width == 640));
  CHECK(presentation.periods[0].leftOut.size() == 1);

  CHECK(segmentsIn(presentationOf(storedManifest("on-demand.mpd")).periods[0], server) ==
        Lines{"0-1000 http://host.invalid/a/b/cenc.mp4 1077-8346",
              "1000-2000 http://host.invalid/a/b/cenc.mp4 8346-15016",
              "2000-3000 http://host.invalid/a/b/cenc.mp4 15016-22814"});
  CHECK(segmentsIn(presentationOf(storedManifest("ranges.m3u8")).periods[0], server) ==
        Lines{"0-2500 http://host.invalid/a/b/all,of.mp4 100-150",
              "2500-4500 http://host.invalid/a/b/all,of.mp4 150-182 0100",
              "4500-5500 http://host.invalid/gap 001f"});
}

TEST_CASE("a live template has the segments that are complete by the server's clock") {
  MemoryServer server([](const std::string&) { return ByteView(); });
  server.time = 1'700'000'001'000'000;
  const Lines lines = segmentsIn(presentationOf(storedManifest("live.mpd")).periods[0], server);
  REQUIRE(lines.size() == 3);
  CHECK(lines[2] == "1699999998000-1700000000000 http://host.invalid/a/b/849999999");
}

TEST_CASE("live playlists stay on one timeline as they slide, and as the player changes between them") {
  std::string playlist = playlistFrom(10, {4, 3, 4});
  MemoryServer server([&](const std::string&) { return viewOf(playlist); });
  const media::Presentation presentation =
      presentationOf(bytesOfText("#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\na\n#EXT-X-STREAM-INF:BANDWIDTH="
                                 "2\nb\n#EXT-X-STREAM-INF:BANDWIDTH=3\nc"));
  const auto first = [&](size_t variant) {
    return segmentsIn(presentation.periods[0], server, variant).at(0);
  };
  CHECK(first(0) == "0-4000 http://host.invalid/10");
  playlist = playlistFrom(12, {4, 2, 4});
  CHECK(first(0) == "7000-11000 http://host.invalid/12");
  playlist = playlistFrom(13, {2, 4, 4});
  CHECK(first(1) == "11000-13000 http://host.invalid/13");
  playlist = playlistFrom(700, {4, 4});
  CHECK(first(2) == "13000-17000 http://host.invalid/700");
}

TEST_CASE("subtitles keep their words and times") {
  const auto linesOf = [](const std::vector<media::TextCue>& cues) {
    Lines lines;
    for (const media::TextCue& cue : cues)
      lines.push_back(fmt::format("{}-{}{} {}", cue.start / 1000, cue.end / 1000, cue.settings, cue.text));
    return lines;
  };
  CHECK(linesOf(media::cuesInWebVtt(storedManifest("words.vtt"))) ==
        Lines{"10500-11000align:start One\ntwo"});
  CHECK(linesOf(media::cuesInTtml(storedManifest("words.ttml"))) ==
        Lines{"1500-2200 One &lt;b&gt; and\ntwo", "4000-4250 Three &amp; four", "7000-8000 Five"});
}

TEST_CASE("a count past its limit is refused") {
  const auto repeated = [](const std::string& text, size_t count) {
    std::string all;
    while (count-- > 0) all += text;
    return all;
  };
  const std::string representation =
      "<Representation mimeType='audio/mp4'><SegmentTemplate media='a' duration='1'/></Representation>";
  const auto mpd = [](const std::string& periods, const char* duration = "PT9S") {
    return fmt::format("<MPD mediaPresentationDuration='{}'>{}</MPD>", duration, periods);
  };
  const auto period = [](const std::string& sets) { return "<Period>" + sets + "</Period>"; };
  const auto set = [](const std::string& inside) { return "<AdaptationSet>" + inside + "</AdaptationSet>"; };
  CHECK(fuzzManifest(viewOf(mpd(period(set(representation))))) > 0);
  for (const std::string& text :
       {mpd(repeated("<Period/>", 1025)), mpd(period(repeated(set(representation), 65))),
        mpd(period(set(repeated(representation, 257)))), mpd(period(set(representation)), "P12D"),
        mpd("<BaseURL>" + std::string(17000, 'a') + "</BaseURL>" + period(set(representation))),
        "#EXTM3U\n" + repeated("#EXT-X-STREAM-INF:BANDWIDTH=1\na\n", 257)})
    CHECK(statusOf([&] { fuzzManifest(viewOf(text)); }) == PXC_ERROR_LIMIT);
}

TEST_CASE("a manifest that is cut or garbled gives an error, or segments in order") {
  std::mt19937 random(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  std::map<bool, int> outcomes;
  for (const auto& entry : std::filesystem::directory_iterator(dataFile("manifests"))) {
    const Bytes whole = storedManifest(entry.path().filename());
    for (size_t round = 0; round < whole.size() + 1000; ++round) {
      Bytes text(whole.begin(), whole.begin() + static_cast<ptrdiff_t>(std::min(round + 1, whole.size())));
      const std::string_view inserted =
          std::array{"0", "-", "9999999999", "999999999999999999", "$", "%", ".", "e99"}.at(random() % 8);
      if (round >= whole.size())
        text.insert(text.begin() + static_cast<ptrdiff_t>(random() % text.size()), inserted.begin(),
                    inserted.end());
      const pxc_status status = statusOf([&] {
        entry.path().stem() == "words" ? fuzzSubtitles(text) : static_cast<void>(fuzzManifest(text));
      });
      REQUIRE_MESSAGE((status == PXC_OK || isRefusal(status)), std::string(text.begin(), text.end()));
      ++outcomes[status == PXC_OK];
    }
  }
  CHECK((outcomes[true] > 1000 && outcomes[false] > 1000));
}

TEST_SUITE_END();

}  // namespace pxc::test
