// Gives a muxer a video's tags, chapters and attachments.
#pragma once

#include "media/unpacking/container.h"

namespace pxc::media {

// Also adds the muxer's options that the tags need. Returns a description of each thing that is left out.
std::vector<std::string> addTagsAndChapters(Muxer& muxer, Options& options, const Container& container,
                                            const Contents& contents);

// Returns null if the container cannot hold it. A cover's stream in an MP4 still needs its packet.
AVStream* addAttachment(Muxer& muxer, const Container& container, const Attachment& attachment);

}  // namespace pxc::media
