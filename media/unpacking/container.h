// The containers that unpack writes, and what each can hold.
#pragma once

#include "media/contents.h"

namespace pxc::media {

bool isImage(const std::string& demuxer);
// Returns false if no container can hold the track, because FFmpeg does not know what it is.
bool isWritable(const TrackInfo& track);

struct ContainerTraits;

class Container {
 public:
  // The extension of `name` chooses it, and Matroska is the default. `source` is Contents::container.
  Container(const std::string& name, const std::string& source);

  const AVOutputFormat* format() const { return format_; }
  std::string_view name() const { return format_->name; }
  // MP4 and its relatives have an orientation, an edit list and covers.
  bool isMp4() const;
  bool isMatroska() const { return name() == "matroska" || name() == "webm"; }
  bool holdsAttachments() const { return name() == "matroska"; }
  // Returns the codec to which text subtitles can be converted, or none.
  AVCodecID subtitleCodec() const;

  bool holds(const TrackInfo& track) const;
  bool holdsChapters() const { return isMp4() || isMatroska() || isSource_; }
  // Returns the end of a message, which names a container that holds more. It is empty if there is none.
  std::string advice() const;
  // Adds a stream with the track's parameters, tags and side data.
  AVStream& addStream(Muxer& muxer, const TrackInfo& track) const;

 private:
  const AVOutputFormat* format_;
  const ContainerTraits* traits_;
  std::string source_;
  bool isSource_;
};

}  // namespace pxc::media
