// The stream filters between a file and FFmpeg's HLS demuxer. None of them can seek.
#pragma once

#include <set>

#include "media/byte_stream.h"

namespace pxc::media {

// Reads the next `size` bytes, all of which must be there.
std::unique_ptr<ByteStream> byteRangeOf(std::unique_ptr<ByteStream> stream, uint64_t size);
// Decrypts a segment with METHOD=AES-128, which is CBC with PKCS#7 padding.
std::unique_ptr<ByteStream> decryptedSegment(std::unique_ptr<ByteStream> stream, ByteView key, ByteView iv);
// Passes the bytes through. If they are a playlist, it throws for a URI that the demuxer would skip silently,
// and adds the URIs of the playlist's keys to `keyUris`.
std::unique_ptr<ByteStream> checkedPlaylist(std::unique_ptr<ByteStream> stream, bool mustBeOne,
                                            std::set<std::string>& keyUris);

}  // namespace pxc::media
