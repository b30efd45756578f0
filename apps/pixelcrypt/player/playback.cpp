#include "apps/pixelcrypt/player/playback.h"

#include "api/handles.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/cenc_input.h"
#include "apps/pixelcrypt/player/jpeg_feed.h"
#include "apps/pixelcrypt/player/video_feed.h"

namespace pxc::app {
namespace {

std::unique_ptr<ProtectedInput> openCenc(media::CencReader& reader, pxc_engine* engine, KeyFile keys,
                                         int64_t start) {
  reader.keepToBestTracks();
  // A later start may need none of the first keys.
  const std::vector<media::KeyId> needed = start == 0 ? reader.firstKeyIds() : std::vector<media::KeyId>{};
  auto input = std::make_unique<CencInput>(reader, engine, std::move(keys));
  for (const media::KeyId& id : needed) input->keys().keyFor(id);
  const media::CencTrack& pictures = reader.details()[kPictureTrack];
  if (!pictures.box->isEncrypted()) {
    warn("the pictures of this file are not encrypted");
  } else if (!pictures.isH264()) {
    say(fmt::format("a wrong key may go unnoticed in {}, and show as noise",
                    avcodec_get_name(pictures.parameters->codec_id)));
  }
  return input;
}

}  // namespace

vk::Video videoNeededBy(const media::PacketReader& reader) {
  const frames::Track& track = reader.tracks()[kPictureTrack];
  if (track.kind != frames::TrackKind::Picture)
    fail(PXC_ERROR_FORMAT, "{} has only audio, and the player needs pictures",
         reader.source().location().name);
  if (dynamic_cast<const media::CencReader*>(&reader) != nullptr) return vk::Video::Wanted;
  return media::PictureSetup::parse(track.setup).h264 ? vk::Video::Wanted : vk::Video::Unused;
}

Playback::Playback(media::PacketReader& reader, pxc_engine* engine, const vk::Device* device, KeyFile keys,
                   int64_t start, Permission& permission) {
  if (auto* cenc = dynamic_cast<media::CencReader*>(&reader)) {
    input = openCenc(*cenc, engine, std::move(keys), start);
  } else {
    input =
        std::make_unique<SealedInput>(dynamic_cast<media::SealedReader&>(reader), engine, std::move(keys));
  }
  if (videoNeededBy(reader) == vk::Video::Wanted) {
    pictures = std::make_unique<VideoFeed>(*input, *device, *engine->engine->backend, permission);
  } else {
    pictures = std::make_unique<JpegFeed>(dynamic_cast<SealedInput&>(*input));
  }
  permission.warnOfRisks();
}

}  // namespace pxc::app
