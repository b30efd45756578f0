// Tells a sample that was decrypted with the right key from noise, by the structure of its codec.
#pragma once

#include "media/cenc/track.h"
#include "media/packet_reader.h"

namespace pxc::media {

// Returns false for a codec that takes any bytes, such as PCM, or that FFmpeg cannot decode.
bool canTellNoise(const CencTrack& track);
// The packet must be a key frame or audio, which needs no other packet to be well formed.
bool isPlausible(const TrackPacket& packet, ByteView plaintext);
// Returns the microseconds that an Opus packet's first bytes declare.
int64_t opusDurationOf(ByteView packet);

}  // namespace pxc::media
