// What is sealed of a source's container besides what FFmpeg reads of it, and what is not.
#pragma once

#include <set>

#include "media/original_file.h"
#include "media/source_streams.h"

namespace pxc::media {

class KeptContainer : public NonCopyable {
 public:
  // Nothing more is kept of a source that is being salvaged, since its damage would come back with it.
  KeptContainer(const SourceStreams& streams, bool salvages);

  void addTo(Contents& contents) const;
  // Takes each packet before it is framed. It keeps its position only if that will be needed.
  void prepare(AVPacket& packet);
  // Returns null unless every byte of the source is kept.
  Remainder* remainder() { return remainder_ ? &*remainder_ : nullptr; }
  // Describes what unpack will not give back, even in the source's own container.
  const std::set<std::string>& losses() const { return losses_; }
  // Counts the pictures that are sealed although an edit list hides them. Call it after the last packet.
  uint64_t hiddenPictureCount() const;

 private:
  void keepEveryByte(const std::string& usualEnding);
  void prepareAddition(AVPacket& packet);

  const SourceStreams& streams_;
  std::optional<Remainder> remainder_;
  std::string endings_;
  std::vector<int64_t> attachmentPositions_;
  std::set<std::string> losses_;
};

}  // namespace pxc::media
