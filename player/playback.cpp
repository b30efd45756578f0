#include "player/playback.h"

#include "api/handles.h"
#include "player/input/cenc_input.h"
#include "player/video/jpeg_feed.h"
#include "player/video/video_feed.h"

namespace pxc::player {
namespace {

vk::Video videoFor(const media::CencReader& /*reader*/) { return vk::Video::Wanted; }

vk::Video videoFor(const media::SealedReader& reader) {
  return media::pictureCodecOf(reader.tracks()[kPictureTrack]) == media::kJpegCodec ? vk::Video::Unused
                                                                                    : vk::Video::Wanted;
}

// The feed is null if the pictures need a video decoder.
using OpenedInput = std::pair<std::unique_ptr<ProtectedInput>, std::unique_ptr<PictureFeed>>;

OpenedInput openInput(media::SealedReader& reader, pxc_engine* engine, UserKeys keys, int64_t /*start*/,
                      const api::Reporter& /*report*/) {
  auto input = std::make_unique<SealedInput>(reader, engine, std::move(keys));
  auto feed = videoFor(reader) == vk::Video::Unused ? std::make_unique<JpegFeed>(*input) : nullptr;
  return {std::move(input), std::move(feed)};
}

OpenedInput openInput(media::CencReader& reader, pxc_engine* engine, UserKeys keys, int64_t start,
                      const api::Reporter& report) {
  reader.keepToBestVideo();
  // A later start may need none of the first keys.
  const std::vector<KeyId> needed = start == 0 ? reader.firstKeyIds() : std::vector<KeyId>{};
  auto input = std::make_unique<CencInput>(reader, engine, std::move(keys).forCommonEncryption());
  for (const KeyId& id : needed) input->keys().keyFor(id);
  const media::CencTrack& pictures = reader.details()[kPictureTrack];
  if (!pictures.box->isEncrypted()) {
    report(api::Report::Warning, "the pictures of this file are not encrypted");
  } else if (!pictures.isH264()) {
    report(api::Report::Notice, fmt::format("a wrong key may go unnoticed in {}, and show as noise",
                                            avcodec_get_name(pictures.parameters->codec_id)));
  }
  return {std::move(input), nullptr};
}

}  // namespace

vk::Video videoNeededBy(const media::ProtectedFile& file) {
  const media::PacketReader& reader = file.reader();
  const frames::Track& track = reader.tracks()[kPictureTrack];
  if (track.kind != frames::TrackKind::Picture)
    fail(PXC_ERROR_FORMAT, "{} has only audio, and the player needs pictures",
         reader.source().location().name);
  return file.visit([](const auto& each) { return videoFor(each); });
}

Size declaredSizeOf(const media::ProtectedFile& file) {
  return media::PictureSetup::parse(file.reader().tracks()[kPictureTrack].setup).picture.shownSize();
}

Playback::Playback(const media::ProtectedFile& file, pxc_engine* engine, const vk::Device* device,
                   UserKeys keys, int64_t start, api::Permission& permission, const api::Reporter& report) {
  std::tie(input, pictures) =
      file.visit([&](auto& reader) { return openInput(reader, engine, std::move(keys), start, report); });
  if (!pictures)
    pictures = std::make_unique<VideoFeed>(*input, *device, *engine->engine->backend, permission, report);
  permission.warnOfRisks();
}

}  // namespace pxc::player
