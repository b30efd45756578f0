// Takes a source's packets to the framers of a sealed file's tracks.
#pragma once

#include <map>

#include "media/packing/jpeg_framer.h"
#include "media/packing/kept_container.h"
#include "media/packing/rendition.h"
#include "media/picture_source.h"
#include "media/sealing/packet_framer.h"
#include "media/source_streams.h"

namespace pxc::media {

struct PackPlan {
  // Auto copies the pictures, and adds a rendition if the GPU path cannot decode them.
  enum class Pictures { Auto, Copy, Jpeg };

  Pictures pictures;
  int jpegQuality;
  bool salvages = false;
  // An earlier reading of the source may have found a reason for a rendition, and tracks that begin late.
  std::string obstacle{};
  bool hasLateTracks = false;
};

class Packer : public NonCopyable {
 public:
  Packer(SourceStreams& streams, const PackPlan& plan);

  // The pictures that are shown come first.
  const std::vector<Framer*>& framers() const { return framers_; }
  // Returns all that the sealed file describes besides its tracks.
  Contents contents() const;
  // Returns null unless every byte of the source is sealed.
  Remainder* remainder() { return container_ ? container_->remainder() : nullptr; }
  // Describes what unpack will not give back, even in the source's own container.
  std::set<std::string> losses() const { return container_ ? container_->losses() : std::set<std::string>{}; }
  // Counts the pictures that are sealed although an edit list hides them.
  uint64_t hiddenPictureCount() const { return container_ ? container_->hiddenPictureCount() : 0; }
  bool hasEnded() const { return streams_.hasVideoEnded() && streams_.haveOthersEnded(); }
  // Reads one packet, and finishes the framers of the tracks that have ended.
  void advance(bool prefersVideo);

  // Says why a rendition was added, or is empty if none was.
  const std::string& renditionCause() const { return renditionCause_; }
  bool hasDeinterlaced() const { return rendition_ && rendition_->hasDeinterlaced(); }
  // Says why the GPU path cannot decode the pictures that are shown, or is empty if it can.
  std::string obstacle() const { return copy_ ? copy_->obstacle() : ""; }
  // Returns false if no GPU can, whatever sizes it takes.
  bool isDecodable() const { return !copy_ || copy_->isDecodable(); }
  // Counts the pictures that could not be decoded because the source starts in mid-GOP.
  uint64_t skippedAtStart() const { return decoder_ ? decoder_->skippedAtStart() : 0; }

 private:
  void encodeAsJpeg(int quality, bool isRendition);
  void addRendition(const AVFrame* first, int jpegQuality);
  PacketFramer& addCopyOf(TrackInfo track);
  void finishVideo();

  SourceStreams& streams_;
  std::optional<KeptContainer> container_;  // absent if the pictures are replaced
  std::vector<Framer*> framers_;
  // One of these three has the pictures that are shown.
  std::optional<PictureFramer> copy_;
  std::unique_ptr<Rendition> rendition_;
  std::optional<JpegFramer> jpeg_;
  std::optional<PictureSource> decoder_;
  std::map<uint32_t, PacketFramer> copies_;  // by the source's index
  std::string renditionCause_;
  bool hasFinishedVideo_ = false;
};

}  // namespace pxc::media
