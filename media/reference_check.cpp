#include "media/reference_check.h"

#include "codec/h264/nal_units.h"

namespace pxc::media {

ReferenceCheck::ReferenceCheck(const AVCodecParameters& parameters) {
  if (parameters.codec_id != AV_CODEC_ID_H264) return;
  bestEffort([&] {
    takeConfig(viewOf(parameters.extradata, parameters.extradata_size));
    isFollowing_ = true;
  });
}

void ReferenceCheck::takeConfig(ByteView bytes) {
  const DecoderConfig config = h264::parseConfig(bytes);
  lengthSize_ = config.lengthSize;
  for (const Bytes& nalUnit : config.parameterSets) sets_.add(nalUnit);
}

bool ReferenceCheck::followsLoss(const AVPacket& packet) {
  if (!std::exchange(isFollowing_, false)) return false;
  std::optional<h264::SequencedPicture> picture;
  bestEffort([&] {
    size_t size = 0;
    if (const uint8_t* config = av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, &size))
      takeConfig({config, size});
    h264::SampleHeaders headers(sets_);
    for (const ByteView nalUnit : nalUnitsIn(bytesOf(packet), lengthSize_)) headers.add(nalUnit);
    if (!headers.slices().empty() && headers.slices()[0].status == h264::kHeaderRead)
      picture = sequencer_.next(headers);
    isFollowing_ = true;
  });
  return picture && picture->followsLoss;
}

}  // namespace pxc::media
