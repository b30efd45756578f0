#include "apps/pixelcrypt/info.h"

#include <fmt/ranges.h>

#include "apps/pixelcrypt/commands.h"
#include "apps/pixelcrypt/locations.h"
#include "frames/recipients.h"
#include "media/protected_file.h"

namespace pxc::app {
namespace {

Description describePicture(const media::PictureSetup& setup, const std::string& codec) {
  const Picture& picture = setup.picture;
  const AVRational rate = setup.frameRate;
  const Size shown = picture.shownSize();
  std::string text =
      fmt::format("picture, {}, {}x{}", printable(codec), picture.size.width, picture.size.height);
  if (shown != picture.size) text += fmt::format(", shown {}x{}", shown.width, shown.height);
  if (rate.num > 0) text += fmt::format(", {:.5g} frames a second", av_q2d(rate));
  return {{{"kind", "picture"},
           {"codec", codec},
           {"width", picture.size.width},
           {"height", picture.size.height},
           {"shown_width", shown.width},
           {"shown_height", shown.height},
           {"frame_rate", av_q2d(rate)}},
          text};
}

Description describeAudio(const frames::Track& track) {
  const media::CodecParameters audio = media::parseAudioSetup(track.setup);
  const std::string codec = audio->codec_id != AV_CODEC_ID_NONE || track.codec.empty()
                                ? avcodec_get_name(audio->codec_id)
                                : track.codec;
  const int channels = audio->ch_layout.nb_channels;
  return {{{"kind", "sound"}, {"codec", codec}, {"sample_rate", audio->sample_rate}, {"channels", channels}},
          fmt::format("audio, {}, {} Hz, {} channel{}", printable(codec), audio->sample_rate, channels,
                      channels == 1 ? "" : "s")};
}

Description describeCodec(const frames::Track& track) {
  if (track.kind == frames::TrackKind::Audio) return describeAudio(track);
  if (track.kind == frames::TrackKind::Picture)
    return describePicture(media::PictureSetup::parse(track.setup), media::pictureCodecOf(track));
  const char* kind = frames::nameOf(track.kind);
  return {{{"kind", kind}, {"codec", track.codec}}, fmt::format("{}, {}", kind, printable(track.codec))};
}

// The text of an audio or subtitle track ends with the option that plays it.
Description describeTrack(std::span<const frames::Track> tracks, size_t index) {
  const frames::Track& track = tracks[index];
  Description description = describeCodec(track);
  if (!track.language.empty() && track.language != "und") {
    description.json["language"] = track.language;
    description.text += ", " + printable(track.language);
  }
  const bool isAudio = track.kind == frames::TrackKind::Audio;
  if (track.kind == frames::TrackKind::Subtitle ||
      (isAudio && std::ranges::count(tracks, track.kind, &frames::Track::kind) > 1)) {
    description.text +=
        fmt::format(" (--{} {})", isAudio ? "audio" : "subtitle",
                    std::ranges::count(tracks.first(index + 1), track.kind, &frames::Track::kind));
  }
  return description;
}

Description describe(const media::SealedReader& reader) {
  const double seconds = secondsOf(reader.duration());
  const bool hasKeyFile = !frames::isForRecipientsOnly(reader.preamble());
  const std::string keyId = hasKeyFile ? toHex(reader.preamble().keyName) : "";
  const size_t recipients =
      reader.recipients().empty() ? 0 : frames::WrappedBaseKey(reader.recipients()).recipientCount();
  nlohmann::ordered_json tracks = nlohmann::ordered_json::array();
  std::string text =
      fmt::format("format    sealed, version {}, SFrame with AES-128-GCM\nkey id    {}\nduration  {:.3f} s\n",
                  reader.preamble().version, keyId.empty() ? "none" : keyId, seconds);
  if (recipients > 0 || !hasKeyFile) {
    text += fmt::format("opens for {} recipient{}{}\n", recipients, recipients == 1 ? "" : "s",
                        hasKeyFile ? ", and with its key file" : "");
  }
  for (const frames::Track& track : reader.tracks()) {
    if (track.kind == frames::TrackKind::Description) continue;
    const Description description = describeTrack(reader.tracks(), &track - reader.tracks().data());
    text += fmt::format("track {:<3} {}\n", tracks.size(), description.text);
    tracks.push_back(description.json);
  }
  return {{{"format", "sealed"},
           {"version", reader.preamble().version},
           {"cipher", "aes-128-gcm"},
           {"key_id", keyId},
           {"has_key_file", hasKeyFile},
           {"recipients", recipients},
           {"duration", seconds},
           {"tracks", tracks},
           {"verified", false}},
          text + "Without the key, none of this is verified."};
}

void addCoverage(Description& track, const media::Coverage& coverage) {
  std::vector<const char*> schemes;
  for (const Scheme scheme : coverage.schemes) schemes.push_back(pxc::nameOf(scheme));
  std::vector<std::string> ids;
  for (const KeyId& id : coverage.keyIds) ids.push_back(toHex(id));
  const std::string scheme = schemes.empty() ? "none" : fmt::format("{}", fmt::join(schemes, " and "));
  track.json.update({{"scheme", scheme},
                     {"key_ids", ids},
                     {"samples", coverage.samples},
                     {"encrypted_samples", coverage.encryptedSamples},
                     {"bytes", coverage.bytes},
                     {"encrypted_bytes", coverage.encryptedBytes},
                     {"clear_lead", secondsOf(coverage.clearLead)}});
  if (schemes.empty()) {
    track.text += "\n          not encrypted";
    return;
  }
  track.text += fmt::format("\n          scheme {}", scheme);
  if (coverage.samples > 0) {
    // The share is rounded down, so that 100% means every byte.
    const uint64_t tenths = av_rescale_rnd(static_cast<int64_t>(coverage.encryptedBytes), 1000,
                                           static_cast<int64_t>(coverage.bytes), AV_ROUND_DOWN);
    track.text += fmt::format(": {}.{}% of its bytes are encrypted, in {} of {} samples", tenths / 10,
                              tenths % 10, coverage.encryptedSamples, coverage.samples);
  }
  for (const std::string& id : ids) track.text += "\n          key id " + id;
}

Description describe(media::CencReader& reader) {
  const std::vector<media::Coverage> coverages = reader.survey();
  nlohmann::ordered_json tracks = nlohmann::ordered_json::array();
  std::vector<std::string> warnings;
  std::string text;
  int64_t end = 0;
  for (const media::Coverage& coverage : coverages) {
    const size_t index = tracks.size();
    Description track = describeTrack(reader.tracks(), index);
    addCoverage(track, coverage);
    text += fmt::format("track {:<3} {}\n", index, track.text);
    tracks.push_back(track.json);
    end = std::max(end, coverage.end);
    if (reader.tracks()[index].kind == frames::TrackKind::Subtitle) continue;
    if (coverage.samples == 0) {
      warnings.push_back(fmt::format("track {} has no samples", index));
    } else if (coverage.encryptedSamples == 0) {
      warnings.push_back(fmt::format("track {} is not encrypted", index));
    } else if (coverage.clearLead > 0) {
      warnings.push_back(fmt::format("track {} has a clear lead: its first {:.3f} seconds play without a key",
                                     index, secondsOf(coverage.clearLead)));
    }
  }
  for (const std::string& track : reader.leftOut()) warnings.push_back(track + " was not examined");
  if (reader.hasCuts()) warnings.emplace_back("its edit list has cuts, so it can only be unpacked to an MP4");
  for (const std::string& warning : warnings) text += fmt::format("warning   {}\n", printable(warning));
  return {{{"format", "cenc"},
           {"duration", secondsOf(end)},
           {"tracks", tracks},
           {"warnings", warnings},
           {"verified", false}},
          fmt::format("format    {} with ISO Common Encryption\nduration  {:.3f} s\n{}"
                      "Common Encryption has no authentication, so none of this can be verified.",
                      reader.container(), secondsOf(end), text)};
}

}  // namespace

void printInfo(const std::vector<std::string>& inputs, bool json) {
  const Description whole =
      media::ProtectedFile(locationsOf(inputs)).visit([](auto& reader) { return describe(reader); });
  fmt::print("{}\n",
             json ? whole.json.dump(2, ' ', true, nlohmann::json::error_handler_t::replace) : whole.text);
}

}  // namespace pxc::app
