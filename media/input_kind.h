// Tells what a file or a segment is by its first bytes.
#pragma once

#include "media/source.h"

namespace pxc::media {

enum class InputKind { Mp4, WebM, TransportStream, PackedAudio, WebVtt, Xml, Playlist, Other };

// Even a pipe can go back over this many bytes.
constexpr size_t kInputHeadSize = 256;

InputKind inputKindOf(ByteView bytes);
inline InputKind inputKindOf(Source& source) { return inputKindOf(source.read(0, kInputHeadSize)); }
// Returns libavformat's name for the demuxer of WebM, a transport stream or packed audio.
const char* demuxerFor(ByteView bytes);
// Returns words such as "an age file", or nothing if the input is of no known kind.
std::optional<std::string> describeInput(ByteView bytes);
// Throws PXC_ERROR_FORMAT, and says what the input is if its first bytes show that.
[[noreturn]] void failOtherKind(const std::string& name, ByteView head);

inline std::string_view textOf(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace pxc::media
