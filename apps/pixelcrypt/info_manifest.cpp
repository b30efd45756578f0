#include <set>

#include "apps/common/terminal.h"
#include "apps/pixelcrypt/info.h"

namespace pxc::app {
namespace {

Description describeRepresentation(media::Manifest& manifest, const media::Representation& representation,
                                   std::set<KeyId>& keyIds) {
  Description result{
      {{"id", representation.id}, {"codecs", representation.codecs}, {"bandwidth", representation.bandwidth}},
      "         "};
  const auto add = [&](const std::string& words) {
    result.text += (result.text.ends_with(' ') ? " " : ", ") + words;
  };
  if (!representation.codecs.empty()) add(printable(representation.codecs));
  if (const auto [width, height] = representation.size; width > 0) {
    result.json.update({{"width", width}, {"height", height}});
    add(fmt::format("{}x{}", width, height));
  }
  if (representation.bandwidth > 0) add(fmt::format("{} kbit/s", divideUp(representation.bandwidth, 1000)));
  const media::TrackEncryption encryption = manifest.encryptionOf(representation);
  const bool isWhole = !encryption.scheme && manifest.indexOf(representation).isEncryptedWhole;
  const char* scheme = encryption.scheme ? nameOf(*encryption.scheme) : isWhole ? "aes-128" : "none";
  result.json["scheme"] = scheme;
  add(encryption.scheme ? scheme
      : isWhole         ? "whole segments in AES-128, which names no key id"
                        : "not encrypted");
  if (!encryption.scheme) return result;
  if (encryption.defaultKeyId == KeyId{}) {
    add("with its key ids in the segments");
    return result;
  }
  keyIds.insert(encryption.defaultKeyId);
  result.json["key_id"] = toHex(encryption.defaultKeyId);
  add("key id " + toHex(encryption.defaultKeyId));
  return result;
}

Description describeSet(media::Manifest& manifest, const media::AdaptationSet& set, std::set<KeyId>& keyIds) {
  const media::TrackLabel& label = set.label;
  const char* kind = label.kind == AVMEDIA_TYPE_VIDEO   ? "picture"
                     : label.kind == AVMEDIA_TYPE_AUDIO ? "sound"
                                                        : "subtitle";
  Description result{{{"kind", kind}}, label.kind == AVMEDIA_TYPE_AUDIO ? "audio" : kind};
  for (const auto& [name, value] :
       {std::pair{"language", label.language}, {"title", label.title}, {"role", label.role}}) {
    if (value.empty()) continue;
    result.json[name] = value;
    result.text += ", " + printable(value);
  }
  for (const media::Representation& representation : set.representations) {
    const Description own = describeRepresentation(manifest, representation, keyIds);
    result.json["representations"].push_back(own.json);
    result.text += "\n" + own.text;
  }
  return result;
}

}  // namespace

Description describe(media::Manifest& manifest) try {
  const media::Manifest::Outline& outline = manifest.outline();
  const std::vector<media::Period>& periods = manifest.presentation().periods;
  std::string text =
      fmt::format("format    {}, {}\n", outline.format == std::string_view("dash") ? "DASH" : "HLS",
                  outline.video.isLive ? "live" : "on demand");
  if (!outline.video.isLive) text += fmt::format("duration  {:.3f} s\n", secondsOf(outline.duration()));
  if (periods.size() > 1)
    text += fmt::format("periods   {}, of which the {} is described\n", periods.size(),
                        outline.video.isLive ? "current" : "longest");
  nlohmann::ordered_json tracks = nlohmann::ordered_json::array();
  std::set<KeyId> keyIds;
  for (const media::AdaptationSet& set : manifest.mainPeriod().sets) {
    const Description track = describeSet(manifest, set, keyIds);
    text += fmt::format("track {:<3} {}\n", tracks.size(), track.text);
    tracks.push_back(track.json);
  }
  for (const media::Period& period : periods) {
    for (const media::AdaptationSet& set : period.sets) {
      for (const media::Representation& each : set.representations) {
        if (each.keyId.value_or(KeyId{}) != KeyId{} && keyIds.insert(*each.keyId).second)
          text += fmt::format("key id    {}, in another period\n", toHex(*each.keyId));
      }
    }
  }
  std::vector<std::string> ids;
  for (const KeyId& id : keyIds) ids.push_back(toHex(id));
  std::vector<std::string> warnings;
  for (const std::string& track : manifest.mainPeriod().leftOut) {
    warnings.push_back(track + " was not examined");
    text += fmt::format("warning   {}\n", printable(warnings.back()));
  }
  return {{{"format", outline.format},
           {"live", outline.video.isLive},
           {"duration", secondsOf(outline.duration())},
           {"periods", periods.size()},
           {"tracks", tracks},
           {"key_ids", ids},
           {"warnings", warnings},
           {"verified", false}},
          text + "A manifest has no authentication, so none of this can be verified."};
} catch (const Error& error) {
  media::failManifest(manifest.outline().name, error);
}

}  // namespace pxc::app
