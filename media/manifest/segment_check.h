// Checks that a server has sent the segment that was asked for, and all of it.
#pragma once

#include "media/cenc/host_decryptor.h"
#include "media/manifest/segment_index.h"

namespace pxc::media {

// Decrypts bytes that are encrypted whole. Throws PXC_ERROR_UNPROTECTED if there is no decryptor for that.
void openWhole(const Resource& resource, HostDecryptor* decryptor, Bytes& bytes);
// `initialisation` may be empty. The error gives only the reason.
void checkSegment(ByteView initialisation, ByteView segment);
// Returns the decoding time, in ticks, at which a checked MP4 segment starts, if it says.
std::optional<uint64_t> firstDecodeTimeOf(ByteView segment);
// Removes the ID3 tags in front of packed audio, and returns the time in microseconds that they give it.
std::optional<int64_t> takeAudioTimestamp(Bytes& segment);

}  // namespace pxc::media
