#include "player/playback.h"

#include "api/handles.h"
#include "media/manifest/streaming.h"
#include "player/input/cenc_input.h"
#include "player/video/jpeg_feed.h"
#include "player/video/video_feed.h"

namespace pxc::player {
namespace {

[[noreturn]] void failOnlyAudio(const std::string& name) {
  fail(PXC_ERROR_FORMAT, "{} has only audio, and the player needs pictures", name);
}

Outline outlineOf(const media::PacketReader& reader) {
  const frames::Track& track = reader.tracks()[kPictureTrack];
  if (track.kind != frames::TrackKind::Picture) failOnlyAudio(reader.name());
  return {reader.name(), reader.maxDuration(), media::PictureSetup::parse(track.setup).picture.shownSize(),
          reader.canSeek()};
}

Outline outlineOf(const media::SealedReader& reader) {
  Outline outline = outlineOf(static_cast<const media::PacketReader&>(reader));
  if (media::pictureCodecOf(reader.tracks()[kPictureTrack]) == media::kJpegCodec)
    outline.video = vk::Video::Unused;
  return outline;
}

Outline outlineOf(const media::Manifest& manifest) {
  const media::Manifest::Outline& own = manifest.outline();
  if (!own.hasVideo) failOnlyAudio(own.name);
  return {own.name, own.duration(), own.size, true, own.video.isLive};
}

// It leaves the feed null if the pictures need a video decoder.
struct InputOpener {
  void operator()(media::SealedReader& reader) {
    auto input = std::make_unique<SealedInput>(reader, engine, std::move(keys));
    if (outlineOf(reader).video == vk::Video::Unused) playback.pictures = std::make_unique<JpegFeed>(*input);
    playback.input = std::move(input);
  }

  void operator()(media::CencReader& reader) { open(reader, std::move(keys).forCommonEncryption(), false); }

  void operator()(media::Manifest& manifest) {
    KeyFile file = std::move(keys).forCommonEncryption();
    bool isEncryptedWhole = false;
    const auto onHostDecryption = [&] {
      isEncryptedWhole = true;
      permission.require(
          "whole segments in AES-128 are decrypted on the CPU, which puts the key and the video in host "
          "memory",
          "Have it published as fragmented MP4, with cenc or cbcs");
    };
    playback.streams = media::openStreams(manifest, file,
                                          {.isForPlayer = true,
                                           .adapts = options.isTimed,
                                           .onHostDecryption = onHostDecryption,
                                           .onWarning = std::bind_front(report, api::Report::Warning)});
    const Size first = outlineOf(*playback.streams).size;
    if (playback.size.width == 0 || playback.size.height == 0) playback.size = first;
    open(*playback.streams, std::move(file), isEncryptedWhole);
  }

  void open(media::CencReader& reader, KeyFile file, bool isEncryptedWhole) {
    reader.requireNoCuts();
    for (uint32_t track = kPictureTrack + 1; track < reader.tracks().size(); ++track)
      reader.setWanted(track, options.audioIsDefault && track == CencInput::mainAudioOf(reader));
    // A later start may need none of the first keys.
    if (options.start == 0) media::KeyIndex(file).require(reader.firstKeyIds());
    playback.input = std::make_unique<CencInput>(reader, engine, std::move(file));
    if (!reader.details()[kPictureTrack].encryption.scheme && !isEncryptedWhole)
      report(api::Report::Warning, "the pictures of this file are not encrypted");
  }

  Playback& playback;
  pxc_engine* engine;
  UserKeys keys;
  PlaybackOptions options;
  api::Permission& permission;
  const api::Reporter& report;
};

}  // namespace

Outline Outline::of(const media::ProtectedFile& file) {
  return file.visit([](const auto& each) { return outlineOf(each); });
}

Playback::Playback(const media::ProtectedFile& file, pxc_engine* engine, const vk::Device* device,
                   UserKeys keys, PlaybackOptions options, api::Permission& permission,
                   const api::Reporter& report)
    : size(Outline::of(file).size) {
  file.visit(InputOpener{*this, engine, std::move(keys), options, permission, report});
  if (!pictures)
    pictures = std::make_unique<VideoFeed>(*input, *device, *engine->engine->backend, permission, report);
  permission.warnOfRisks();
}

}  // namespace pxc::player
