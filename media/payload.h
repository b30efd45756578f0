// Packets in the payload of a sealed file's message. See docs/format.md.
#pragma once

#include "codec/protected_sample.h"
#include "frames/message.h"
#include "media/ffmpeg.h"

namespace pxc::media {

constexpr size_t kMaxPacketsInMessage = 256;

// Appends all of a packet's record but its bytes, which must follow. `time` is the message's, and `previous`
// its packet before this one, if any.
void appendRecordStart(Bytes& payload, const AVPacket& packet, int64_t time, bool isLast,
                       const AVPacket* previous = nullptr);

// Returns an authentic message's packets, as the source had them, in either version of the format.
std::vector<Packet> packetsIn(const frames::Header& header, ByteView payload);

// Returns the NAL units that a video decoder needs. `payload` locates the message's plaintext.
std::vector<ProtectedNalUnit> protectedNalUnitsOf(const NalLayout& layout, Memory payload);

// Returns the packet with parameter sets in front of its own NAL units.
Packet withParameterSets(const AVPacket& packet, std::span<const Bytes> sets, uint32_t lengthSize);

// These count a packet's first bytes that its source file lacks, as when Matroska strips a header. The
// packet's position is that of the bytes that follow.
uint8_t strippedSizeOf(const AVPacket& packet);
void setStrippedSize(AVPacket& packet, uint8_t size);

}  // namespace pxc::media
