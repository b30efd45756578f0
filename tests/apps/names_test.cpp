// Names from files, arguments and drivers stay text in terminals and JSON.
#include <nlohmann/json.hpp>

#include "apps/common/terminal.h"
#include "tests/support/sandbox.h"

namespace pxc::test {
namespace {

// For bash: an escape sequence, a C1 control, a change of direction, an overlong escape and a forged line.
constexpr const char* kName = R"($'a\e[2J\xc2\x9b\xe2\x80\xae\xe0\x80\x9b\nb')";
constexpr const char* kNameAsShown = R"(a\x1b[2J\xc2\x9b\xe2\x80\xae\xe0\x80\x9b\x0ab)";

bool isPlainText(const std::string& output) {
  return std::ranges::all_of(output, [](char byte) { return byte == '\n' || (byte >= ' ' && byte <= '~'); });
}

}  // namespace

TEST_SUITE_BEGIN("apps/names");

TEST_CASE("characters of any script are shown, and all else is written as its bytes") {
  for (const char* text :
       {"plain ~", "\u00a0\u00e9", "\u05d0\u0627", "\u0800\u65e5\ud7ff\ue000", "\U00010000\U0010ffff"})
    CHECK(app::printable(text) == text);
  // Controls; marks of direction and separators; overlong forms; surrogates; too large, stray and cut off.
  for (const std::string digits :
       {"00",     "0a",     "1b",       "7f",         "c280",   "c29f",   "d89c", "e2808e", "e2808f",
        "e280a8", "e280a9", "e280aa",   "e280ae",     "e281a6", "e281a9", "c1a1", "e09fbf", "f08fbfbf",
        "eda080", "edbfbf", "f4908080", "f888808080", "9b",     "ff",     "e697"}) {
    std::string wanted;
    for (size_t at = 0; at < digits.size(); at += 2) wanted += "\\x" + digits.substr(at, 2);
    const Bytes bytes = hex(digits);
    const std::string text(bytes.begin(), bytes.end());
    CHECK(app::printable(text) == wanted);
    CHECK(app::printable(text + "a") == wanted + "a");
  }
}

TEST_CASE_FIXTURE(Sandbox, "a name in an argument makes one line of text, and FFmpeg's log none") {
  // Matroska, but of a type that FFmpeg would name in a warning.
  must(fmt::format(R"(printf '\x1a\x45\xdf\xa3\x87\x42\x82\x84\e[2J' >{})", kName));
  for (const char* command :
       {"pixelcrypt info {0}", "pixelcrypt pack {0} -o out --key key", "pixelcrypt keygen -o {0}",
        "pixelcrypt pack in -o out --key key --codec {0}", "pixelcrypt pixels {0}",
        "pixelcrypt play {0} --key key --headless", "pixelcrypt unpack {0} -o out.mkv --key key"}) {
    const Outcome outcome = run(fmt::format(fmt::runtime(command), kName));
    INFO(outcome.output);
    CHECK(outcome.says(kNameAsShown));
    CHECK(isPlainText(outcome.output));
    CHECK(std::ranges::count(outcome.output, '\n') == 1);
  }
}

TEST_CASE_FIXTURE(Sandbox, "a track's title and an MP4's own names stay text, and JSON stays valid") {
  need({"ffmpeg"});
  const std::string media = absolute(dataFile("media"));
  must(fmt::format(
      "ffmpeg -v error -i '{}/plain.mp4' -map 0 -map 0:a -c copy -metadata:s:a:1 title={} titled.mkv", media,
      kName));
  const Outcome packed = must("pixelcrypt pack titled.mkv -o sealed --key key");
  CHECK((packed.says(kNameAsShown) && isPlainText(packed.output)));

  const auto rename = [&](const char* from, const char* to) {
    must(fmt::format("LC_ALL=C sed 's/{}/{}/' '{}/cenc/cenc-by-ffmpeg.mp4' >odd.mp4", from, to, media));
  };
  rename("soun", R"(\x1b\x9b"\n)");
  const Outcome text = must("pixelcrypt info odd.mp4");
  CHECK((text.says(R"(id 2 (\x1b\x9b"\x0a) was not examined)") && isPlainText(text.output)));
  const std::string json = must("pixelcrypt info odd.mp4 --json").output;
  CHECK(isPlainText(json));
  CHECK(nlohmann::json::parse(json).at("warnings").at(0) ==
        "the track with id 2 (\x1b\ufffd\"\n) was not examined");
  rename(R"(\x00cenc)", R"(\x00\x1b[2J)");
  mustFail("pixelcrypt info odd.mp4", 1, R"(the \x1b[2J scheme)");
}

TEST_CASE_FIXTURE(Sandbox, "a video is not written to a terminal") {
  mustFail(fmt::format("pixelcrypt pack '{}' -o /dev/ptmx --key key",
                       absolute(dataFile("media/plain.mp4")).native()),
           2, "terminal");
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(Sandbox,
                  "a driver's name for its device stays text" * doctest::test_suite("apps/names:devices")) {
  engine();
  // Mesa's OpenGL takes the name, and the other backends would only cost time.
  const std::string named = fmt::format(
      "CUDA_VISIBLE_DEVICES= VK_DRIVER_FILES=/nonexistent VK_ICD_FILENAMES=/nonexistent "
      "force_gl_renderer={} ",
      kName);
  const std::string devices = named + "pixelcrypt devices ";
  const Outcome text = must(devices + "2>/dev/null");
  if (!text.says("[2J")) skipSuite("the driver does not take a name from its environment");
  CHECK((text.says(kNameAsShown) && isPlainText(text.output)));
  const std::string json = must(devices + "--json 2>/dev/null").output;
  CHECK((nlohmann::json::accept(json) && isPlainText(json)));

  const Outcome bench = must(named + "pixelcrypt-bench gl/chacha20 --size 1 --warm-up 0 --json results");
  CHECK((bench.says(kNameAsShown) && isPlainText(bench.output)));
  const std::string results = must("cat results").output;
  CHECK((nlohmann::json::accept(results) && isPlainText(results)));
}

}  // namespace pxc::test
