// H.264 through libavcodec, and Common Encryption through OpenSSL: what the GPU's video is checked against.
#pragma once

#include "codec/cenc/protection.h"
#include "codec/h264/decoding.h"
#include "media/ffmpeg.h"
#include "tests/oracles/reference.h"

namespace pxc::reference {

// A sample's NAL units have four-byte length prefixes.
struct CodedSample {
  Bytes bytes;
  int64_t time;
};

struct CodedClip {
  Bytes config;
  std::vector<CodedSample> samples{};
};

// A cropped picture: its luma plane, and then its interleaved chroma plane.
struct Yuv {
  Size size;
  Bytes bytes;
  int64_t time;
};

// Encodes a photograph that pans and fades, with grain, at 25 frames a second. The settings are x264's.
CodedClip encodeH264(Size size, uint32_t frames, const std::string& settings);
media::Codec openH264Decoder(ByteView config, const std::function<void(AVCodecContext&)>& adjust = {});
Bytes planesOf(const AVFrame& frame, Size size);
// Returns the pictures in output order.
std::vector<Yuv> decodeH264(const CodedClip& clip);
// Decodes any file's H.264 track in output order, with times in microseconds.
std::vector<Yuv> decodeFile(const std::string& path);

Yuv readBack(Backend& backend, const h264::OutputPicture& picture);

// Encrypts the ranges in place.
void encryptSample(MutableBytes sample, const Protection& protection, ByteView key);
// Returns ranges that cover all but the first `clearSize` bytes of each NAL unit. FFmpeg leaves 1 byte clear;
// 32 bytes leave a usual slice header clear.
std::vector<ByteRange> protectedRangesOf(ByteView sample, uint32_t clearSize);

}  // namespace pxc::reference
