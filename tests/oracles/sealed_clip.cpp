#include "tests/oracles/sealed_clip.h"

#include "codec/h265/syntax.h"
#include "engine/cpu/backend.h"
#include "frames/sender.h"
#include "media/payload.h"
#include "media/sealing/picture_framer.h"

namespace pxc::reference {
namespace {

media::TrackInfo trackOf(const CodedClip& clip) {
  media::TrackInfo info{media::CodecParameters(allocated(avcodec_parameters_alloc())), {1, 25}};
  info.parameters->codec_type = AVMEDIA_TYPE_VIDEO;
  info.parameters->codec_id = avcodec_descriptor_get_by_name(std::string(clip.codec->name).c_str())->id;
  // Only the preamble has this size, and no decoder reads it there.
  info.parameters->width = info.parameters->height = static_cast<int>(clip.codec->minSide);
  media::setExtradata(*info.parameters, clip.config);
  return info;
}

}  // namespace

SealedClip::SealedClip(Backend& backend, const CodedClip& clip) : config_(clip.config), payload_(backend) {
  media::PictureFramer framer(trackOf(clip), 0, [](const media::Damage& /*damage*/) {
    fail(PXC_ERROR_FORMAT, "the clip is damaged");
  });
  for (const CodedSample& coded : clip.samples) {
    media::Packet packet = media::packetOf(coded.bytes);
    packet->pts = coded.time;
    packet->dts = (&coded - clip.samples.data()) - h265::kMaxDpbSize;
    framer.add(std::move(packet));
  }
  framer.finish();

  const Bytes secret = randomBytes(16, 1);
  const auto host = cpu::createBackend();
  frames::Sender sender(
      *host, *host->importKey({nullptr, secret.size()}, secret),
      {.version = frames::kLatestVersion, .tracks = {framer.describe(), {frames::TrackKind::Description}}});
  while (!framer.ready().empty()) {
    const media::Sample sample = framer.takeReady();
    messages_.push_back(sender.seal(0, sample.header, sample.payload));
  }
  key_ = backend.importKey({nullptr, secret.size()}, secret);
  receiver_ = std::make_unique<frames::Receiver>(backend, *key_, sender.preamble().serialise());
}

ProtectedSample SealedClip::sample(size_t index) {
  if (index == 0) receiver_->seek(0);
  const Bytes& message = messages_.at(index);
  const Memory payload = payload_.atLeast(message.size());
  header_ = receiver_->read(0, message, payload, message.size()).header;
  return {media::protectedNalUnitsOf(*header_.nalLayout(), payload), header_.time};
}

}  // namespace pxc::reference
