#include "media/cenc/track.h"

#include <tuple>

namespace pxc::media {

CencTrack::CencTrack(TrackInfo info, TrackEncryption given)
    : TrackInfo(std::move(info)),
      encryption(given),
      appearance(appearanceOf(*this)),
      config(std::make_shared<const Bytes>(extradataOf(*parameters).begin(), extradataOf(*parameters).end())),
      nalCodec(findNalCodec(codecName())) {
  if (nalCodec != nullptr) lengthSize = nalCodec->parseConfig(*config).lengthSize;
}

CencTrack CencTrack::webVtt(AVRational timeBase) {
  TrackInfo info{CodecParameters(allocated(avcodec_parameters_alloc())), timeBase};
  info.parameters->codec_type = AVMEDIA_TYPE_SUBTITLE;
  info.parameters->codec_id = AV_CODEC_ID_WEBVTT;
  return CencTrack(std::move(info));
}

bool isListedBefore(const CencTrack& first, const CencTrack& second) {
  const auto rank = [](const CencTrack& track) {
    return std::tuple(track.isPicture(), track.isAudio(), track.nalCodec != nullptr,
                      track.isPicture() && track.isDefault());
  };
  return rank(first) > rank(second);
}

}  // namespace pxc::media
