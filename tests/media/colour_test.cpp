// The colours of untagged video, and the tags of a copy.
#include "codec/h264/nal_units.h"
#include "codec/h264/parameter_sets.h"
#include "frames/message.h"
#include "media/cenc/reader.h"
#include "media/sealed_file.h"
#include "media/still.h"
#include "player/input/sealed_input.h"
#include "tests/media/sources.h"
#include "tests/support/video/encrypted_files.h"

namespace pxc::test {
namespace {

constexpr std::array<int, 3> kGreen = {32, 192, 64};

bool isGreen(ByteView rgb) {
  for (size_t i = 0; i < rgb.size(); ++i) {
    if (std::abs(rgb[i] - kGreen.at(i % 3)) > 4) return false;
  }
  return !rgb.empty();
}

h264::Sps spsIn(ByteView config) { return h264::parseSps(h264::parseConfig(config).parameterSets.at(0)); }

struct Colours : Sources {
  Colours() { engine(); }

  // Returns the colour with which the player displays a sealed copy's first picture.
  static Colour shownColourOf(const std::filesystem::path& sealed, const std::filesystem::path& key) {
    media::SealedReader reader(std::make_unique<media::Source>(media::Location(sealed)));
    player::SealedInput input(reader, engine(), KeyFile::read(key));
    input.packets().waitForMoreThan(SIZE_MAX);
    const player::OpenedSample opened = input.openSample(input.packets().take(0).value());
    return opened.sample.appearance.pictureOf(spsIn(*opened.config).format()).colour;
  }

  std::string tagsOf(const std::string& file) const {
    return must(
               "ffprobe -v error -show_entries stream=color_range,color_space,color_transfer,color_primaries "
               "-of csv=p=0 " +
               file)
        .output;
  }
};

}  // namespace

TEST_SUITE_BEGIN("media/colour");

TEST_CASE_FIXTURE(Colours, "untagged video is BT.709 if it is at least 1280 wide or over 576 high") {
  for (const auto& [size, matrix] :
       {std::pair{"1280x64", "bt709"}, {"1278x576", "bt601"}, {"64x578", "bt709"}}) {
    const std::string shownSize = size;
    INFO(shownSize);
    must(fmt::format(
        "ffmpeg -v error -y -f lavfi -i "
        "color=0x20c040:s={},format=rgb24,scale=out_color_matrix={},format=yuv420p -frames 1 a.y4m",
        size, matrix));
    CHECK(isGreen(media::readStill(media::Location(path("a.y4m")), {64, 64}).rgb));
  }
  must(
      "pixelcrypt pack --codec jpeg awkward/untagged-hd.mp4 -o sealed --key key && pixelcrypt play sealed "
      "--key key "
      "--headless --frames 1 --dump shown");
  CHECK(isGreen(picture("shown", 1).pixels));

  must("pixelcrypt pack awkward/untagged-hd.mp4 --codec copy -o copy --key key");
  CHECK(shownColourOf(path("copy"), path("key")) == Colour::Bt709);
  encryptWithFfmpeg(*this, "-i awkward/untagged-hd.mp4");
  const auto stream =
      media::openSampleStream(std::make_unique<media::Source>(media::Location(path("encrypted.mp4"))), {});
  const media::CencTrack& track = stream->header().tracks.at(0);
  CHECK(track.appearance.pictureOf(spsIn(*track.config).format()).colour == Colour::Bt709);
  must("pixelcrypt unpack encrypted.mp4 -o clear.mkv --key key");
  CHECK(tagsOf("clear.mkv") == "unknown,unknown,unknown,unknown\n");
}

TEST_CASE_FIXTURE(Colours, "a copy gains no colour tag, and loses none that only its container had") {
  for (const auto& [tags, colour] :
       {std::pair{"", Colour::Bt709},
        {"-colorspace smpte170m -color_range tv", Colour::Bt601},
        {"-colorspace bt2020nc -color_primaries bt2020 -color_trc bt2020-10 -color_range pc",
         Colour::Bt2020Full}}) {
    const std::string shownTags = tags;
    INFO(shownTags);
    must(fmt::format("ffmpeg -v error -y -i awkward/untagged-hd.mp4 -c copy {} a.mkv", tags));
    REQUIRE(tagsOf("a.mkv").starts_with("unknown") == (*tags == 0));
    must("pixelcrypt pack a.mkv --codec copy -o sealed --key key --force");
    CHECK(shownColourOf(path("sealed"), path("key")) == colour);
    for (const std::string name : {"clear.mkv", "clear.mp4"}) {
      must("pixelcrypt unpack sealed --key key --force -o " + name);
      CHECK(tagsOf(name) == tagsOf("a.mkv"));
    }
  }
}

TEST_CASE_FIXTURE(Colours,
                  "an untagged HD copy that the first release sealed is shown and unpacked rightly") {
  const std::filesystem::path stored = absolute(dataFile("stored"));
  CHECK(shownColourOf(stored / "version-1-untagged-hd.sealed", stored / "version-1.key") == Colour::Bt709);
  must(fmt::format(
      "pixelcrypt unpack '{0}/version-1-untagged-hd.sealed' --key '{0}/version-1.key' -o clear.mkv",
      stored.native()));
  CHECK(tagsOf("clear.mkv") == "unknown,unknown,unknown,unknown\n");
  CHECK(checksumsOf("clear.mkv") == checksumsOf("awkward/untagged-hd.mp4"));
}

TEST_SUITE_END();

}  // namespace pxc::test
