// What lies between a file and FFmpeg's HLS demuxer. None of these streams can seek.
#pragma once

#include <set>

#include "media/byte_stream.h"

namespace pxc::media {

// The next `size` bytes, all of which must be there.
std::unique_ptr<ByteStream> byteRangeOf(std::unique_ptr<ByteStream> stream, uint64_t size);
// A segment with METHOD=AES-128, which is CBC with PKCS#7 padding.
std::unique_ptr<ByteStream> decryptedSegment(std::unique_ptr<ByteStream> stream, ByteView key, ByteView iv);
// The same bytes. If they are a playlist, it fails for a URI that the demuxer would pass over in silence.
// The URIs of its keys are added to `keyUris`.
std::unique_ptr<ByteStream> checkedPlaylist(std::unique_ptr<ByteStream> stream, bool mustBeOne,
                                            std::set<std::string>& keyUris);

}  // namespace pxc::media
