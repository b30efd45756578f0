// FFmpeg reads only a part of a Matroska file's Info, Tracks, Chapters and Tags: not a rotation, cropping,
// editions, nested chapters or repeated tags. So those elements are sealed whole, and put in the place of the
// muxer's.
#pragma once

#include "media/source.h"

namespace pxc::ebml {

constexpr uint64_t kMaxKeptSize = 16 * kMiB;

struct KeptElements {
  Bytes bytes;        // the elements, one after another
  size_t trackCount;  // of the tracks for which FFmpeg makes a stream
};

// Throws if they are damaged or too large.
KeptElements elementsToKeep(media::Source& source);

struct WrittenTrack {
  uint32_t sourceIndex;
  bool isConverted;
};

// Returns the bytes of padding that the muxer must leave before its first Cluster.
size_t roomFor(ByteView kept);

struct Patch {
  uint64_t offset;
  Bytes bytes;
};

// Returns what is to replace all that lies before the Clusters of a finished file, which has these tracks.
Patch restoredHead(media::Source& written, ByteView kept, std::span<const WrittenTrack> tracks);

}  // namespace pxc::ebml
