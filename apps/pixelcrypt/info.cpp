#include <nlohmann/json.hpp>

#include "apps/common/terminal.h"
#include "apps/pixelcrypt/commands.h"
#include "media/sealed_file.h"
#include "media/track_setup.h"

namespace pxc::app {
namespace {

struct Description {
  nlohmann::ordered_json json;
  std::string text;
};

Description describePicture(ByteView bytes) {
  const auto [picture, rate] = media::PictureSetup::parse(bytes);
  const Size shown = picture.shownSize();
  std::string text = fmt::format("picture, jpeg, {}x{}", picture.size.width, picture.size.height);
  if (shown != picture.size) text += fmt::format(", shown {}x{}", shown.width, shown.height);
  if (rate.num > 0) text += fmt::format(", {:.5g} frames a second", av_q2d(rate));
  return {{{"kind", "picture"},
           {"codec", "jpeg"},
           {"width", picture.size.width},
           {"height", picture.size.height},
           {"shown_width", shown.width},
           {"shown_height", shown.height},
           {"frame_rate", av_q2d(rate)}},
          text};
}

Description describeSound(ByteView bytes) {
  const media::CodecParameters sound = media::parseSoundSetup(bytes);
  const char* codec = avcodec_get_name(sound->codec_id);
  const int channels = sound->ch_layout.nb_channels;
  return {{{"kind", "sound"}, {"codec", codec}, {"sample_rate", sound->sample_rate}, {"channels", channels}},
          fmt::format("sound, {}, {} Hz, {} channel{}", codec, sound->sample_rate, channels,
                      channels == 1 ? "" : "s")};
}

}  // namespace

void printInfo(const std::string& input, bool json) {
  const media::SealedReader reader{media::Location(input)};
  const frames::Preamble& preamble = reader.preamble();
  const double seconds = static_cast<double>(reader.duration()) / 1e6;
  const std::string keyId = toHex(preamble.keyName);

  nlohmann::ordered_json tracks = nlohmann::ordered_json::array();
  std::string text =
      fmt::format("format    sealed, version {}, SFrame with AES-128-GCM\nkey id    {}\nduration  {:.3f} s\n",
                  frames::kFormatVersion, keyId.empty() ? "none" : keyId, seconds);
  for (const frames::Track& track : preamble.tracks) {
    const Description description =
        track.kind == frames::TrackKind::Picture ? describePicture(track.setup) : describeSound(track.setup);
    text += fmt::format("track {:<3} {}\n", tracks.size(), description.text);
    tracks.push_back(description.json);
  }
  const nlohmann::ordered_json whole = {{"format", "sealed"},      {"version", frames::kFormatVersion},
                                        {"cipher", "aes-128-gcm"}, {"key_id", keyId},
                                        {"duration", seconds},     {"tracks", tracks},
                                        {"verified", false}};
  fmt::print("{}\n", json ? whole.dump(2) : text + "Without the key, none of this is verified.");
}

}  // namespace pxc::app
