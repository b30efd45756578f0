// H.264 and H.265 through libavcodec, and Common Encryption through OpenSSL: what the GPU's video is checked
// against.
#pragma once

#include "codec/cenc/protection.h"
#include "codec/decode_pipeline.h"
#include "codec/h264/follower.h"
#include "codec/h265/follower.h"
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
  const NalCodec* codec = &h264::kCodec;
};

// A cropped picture: its luma plane, and then its interleaved chroma plane, as in NV12 or P010.
struct Yuv {
  Size size;
  Bytes bytes;
  int64_t time;
};

// Encodes a photograph that pans and fades, with grain, at 25 frames a second. The settings are x264's.
CodedClip encodeH264(Size size, uint32_t frames, const std::string& settings);
// The settings are x265's.
CodedClip encodeH265(Size size, uint32_t frames, const std::string& settings, Sampling sampling = kNv12);
media::Codec openDecoder(const NalCodec& codec, ByteView config,
                         const std::function<void(AVCodecContext&)>& adjust = {});
Bytes planesOf(const AVFrame& frame, Size size);
// Returns the pictures in output order.
std::vector<Yuv> decodeSamples(const CodedClip& clip);
// Decodes any file's first track of H.264 or H.265 in output order, with times in microseconds.
std::vector<Yuv> decodeFile(const std::string& path);
// Splits a raw H.265 stream into samples, whose times are their places in decoding order.
CodedClip readH265Stream(const std::string& path);

Yuv readBack(Backend& backend, const OutputPicture& picture);

// Encrypts the ranges in place.
void encryptSample(MutableBytes sample, const Protection& protection, ByteView key);
// Returns ranges that cover all but the first `clearSize` bytes of each NAL unit. FFmpeg leaves 1 byte clear;
// 32 bytes leave a usual slice header clear. With 0 the lengths are covered too, as FFmpeg 5.1 does in H.265.
std::vector<ByteRange> protectedRangesOf(ByteView sample, uint32_t clearSize);

}  // namespace pxc::reference
