#include "media/packing/packer.h"

#include "media/track_setup.h"

namespace pxc::media {

Packer::Packer(SourceStreams& streams, const PackPlan& plan) : streams_(streams) {
  const bool isJpeg = plan.pictures == PackPlan::Pictures::Jpeg;
  const TrackInfo& video = streams.video();
  // Only the bitstream may say how bright HDR pictures get.
  Frame first =
      !isJpeg && video.parameters->color_trc == AVCOL_TRC_SMPTE2084 ? streams.examinePictures() : nullptr;
  if (isJpeg) {
    encodeAsJpeg(plan.jpegQuality, false);
  } else {
    container_.emplace(streams, plan.salvages);
    framers_ = {&copy_.emplace(video.copy(), streams.origin(), streams.damageHandler())};
  }
  if (plan.pictures == PackPlan::Pictures::Auto)
    renditionCause_ = plan.obstacle.empty() ? obstacle() : plan.obstacle;
  if (!renditionCause_.empty()) {
    copy_.reset();
    if (!first) first = streams.examinePictures();
    addRendition(first.get(), plan.jpegQuality);
    addCopyOf(video.copy());
  }
  for (TrackInfo& track : streams.otherTracks()) {
    PacketFramer& framer = addCopyOf(std::move(track));
    if (isJpeg) framer.dropHiddenAudio();
  }
}

Contents Packer::contents() const {
  Contents contents = streams_.contents();
  // JPEG pictures do not fit every container that held the source's.
  container_ ? container_->addTo(contents) : contents.container.clear();
  return contents;
}

void Packer::encodeAsJpeg(int quality, bool isRendition) {
  const TrackInfo& video = streams_.video();
  framers_ = {&jpeg_.emplace(video, streams_.origin(), quality, isRendition)};
  decoder_.emplace(video, streams_.origin(), streams_.damageHandler(),
                   [this, &video](const AVFrame& frame) { jpeg_->add(frame, pictureOf(frame, video)); });
}

void Packer::addRendition(const AVFrame* first, int jpegQuality) {
  const TrackInfo& video = streams_.video();
  // A recording that starts long before its first key frame has only its declared format to go by.
  const Frame declared = makeFrame();
  declared->width = video.parameters->width;
  declared->height = video.parameters->height;
  declared->color_primaries = video.parameters->color_primaries;
  declared->color_trc = video.parameters->color_trc;
  declared->colorspace = video.parameters->color_space;
  rendition_ = Rendition::open(video, first != nullptr ? *first : *declared, streams_.origin());
  if (!rendition_) return encodeAsJpeg(jpegQuality, true);
  framers_ = {&rendition_->framer()};
  decoder_.emplace(video, streams_.origin(), streams_.damageHandler(),
                   [this](AVFrame& frame) { rendition_->add(frame); });
}

PacketFramer& Packer::addCopyOf(TrackInfo track) {
  const uint32_t index = track.sourceIndex.value();
  PacketFramer& framer = copies_
                             .try_emplace(index, std::move(track), streams_.origin(),
                                          streams_.hasChecksums() ? nullptr : streams_.damageHandler())
                             .first->second;
  framers_.push_back(&framer);
  return framer;
}

void Packer::finishVideo() {
  if (decoder_) decoder_->finish();
  if (rendition_) rendition_->finish();
  framers_[0]->finish();
  if (const auto copy = copies_.find(*streams_.video().sourceIndex); copy != copies_.end())
    copy->second.finish();
}

void Packer::advance(bool prefersVideo) {
  const uint32_t videoIndex = *streams_.video().sourceIndex;
  if (Packet packet = streams_.next(prefersVideo)) {
    const auto index = static_cast<uint32_t>(packet->stream_index);
    if (container_) {
      container_->prepare(*packet);
    } else {
      packet->pos = -1;
    }
    if (index == videoIndex && decoder_) decoder_->add(*packet);
    if (index == videoIndex && copy_) {
      copy_->add(std::move(packet));
    } else if (const auto copy = copies_.find(index); copy != copies_.end()) {
      copy->second.add(std::move(packet));
    }
  }
  if (streams_.hasVideoEnded() && !std::exchange(hasFinishedVideo_, true)) finishVideo();
  if (!streams_.haveOthersEnded()) return;
  for (auto& [index, framer] : copies_) {
    if (index != videoIndex) framer.finish();
  }
}

}  // namespace pxc::media
