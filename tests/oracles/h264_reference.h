// H.264 through libavcodec, and Common Encryption through OpenSSL: what the GPU's video is checked against.
#pragma once

#include "codec/cenc/protection.h"
#include "codec/h264/decoding.h"
#include "media/ffmpeg.h"
#include "tests/oracles/reference.h"

namespace pxc::reference {

// Its units are behind lengths of four bytes.
struct CodedSample {
  Bytes bytes;
  int64_t time;
};

struct CodedClip {
  Bytes config;
  std::vector<CodedSample> samples{};
};

// Cropped: its luma, and then its chroma in pairs.
struct Yuv {
  Size size;
  Bytes bytes;
  int64_t time;
};

// A photograph that pans and fades, with grain, at 25 frames a second. The settings are x264's.
CodedClip encodeH264(Size size, uint32_t frames, const std::string& settings);
media::Codec openH264Decoder(ByteView config, const std::function<void(AVCodecContext&)>& adjust = {});
Bytes planesOf(const AVFrame& frame, Size size);
// In the order of showing.
std::vector<Yuv> decodeH264(const CodedClip& clip);
// The same for any file's H.264 track, with times in microseconds.
std::vector<Yuv> decodeFile(const std::string& path);

Yuv readBack(Backend& backend, const h264::ShownPicture& picture);

// Encrypts the ranges in place.
void encryptSample(MutableBytes sample, const Protection& protection, ByteView key);
// All but the first `clearSize` bytes of each unit. That is 1 in FFmpeg's files; 32 leave a usual slice
// header clear.
std::vector<ByteRange> rangesBehind(ByteView sample, uint32_t clearSize);

}  // namespace pxc::reference
