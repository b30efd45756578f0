#include "tests/oracles/h264_reference.h"

#include "codec/h265/nal_units.h"
#include "engine/runner.h"

namespace pxc::reference {
namespace {

constexpr uint32_t kPanStep = 3;

Bytes withLengths(ByteView annexB) {
  Bytes sample;
  for (const ByteView nalUnit : nalUnitsIn(annexB, 0)) appendNalUnit(sample, nalUnit, 4);
  return sample;
}

void paint(AVFrame& frame, const Rgb& scene, uint32_t number) {
  const Bytes grain = randomBytes(size_t{1} * frame.width * frame.height, number);
  const int brightness = 200 - static_cast<int>(number % 32);
  const auto put = [&](int plane, ptrdiff_t x, ptrdiff_t y, int value) {
    uint8_t* row = frame.data[plane] + y * frame.linesize[plane];
    if (frame.format == AV_PIX_FMT_YUV420P) {
      row[x] = static_cast<uint8_t>(value);
    } else {
      reinterpret_cast<uint16_t*>(row)[x] = static_cast<uint16_t>(ptrdiff_t{4} * value + x % 4);
    }
  };
  for (ptrdiff_t y = 0; y < frame.height; ++y) {
    for (ptrdiff_t x = 0; x < frame.width; ++x) {
      const uint8_t* rgb = &scene.pixels[3 * (y * scene.size.width + x + size_t{kPanStep} * number)];
      put(0, x, y, 16 + rgb[1] * brightness / 256 + grain[y * frame.width + x] % 8);
      put(1, x / 2, y / 2, 128 + (rgb[2] - rgb[1]) / 3);
      put(2, x / 2, y / 2, 128 + (rgb[0] - rgb[1]) / 3);
    }
  }
}

// A null packet asks for the last frames.
void decodeInto(std::vector<Yuv>& pictures, AVCodecContext& decoder, const AVPacket* packet) {
  media::check(avcodec_send_packet(&decoder, packet), "decode with FFmpeg");
  const media::Frame frame = media::makeFrame();
  while (avcodec_receive_frame(&decoder, frame.get()) >= 0) {
    const Size size = {static_cast<uint32_t>(frame->width), static_cast<uint32_t>(frame->height)};
    pictures.push_back({size, planesOf(*frame, size), frame->pts});
  }
}

// OpenSSL's CTR would carry into the IV's first half.
Bytes keystreamOf(Block iv, ByteView key, size_t size) {
  Bytes counters;
  for (uint64_t counter = readBigEndian(ByteView(iv).last(8)); counters.size() < size; ++counter) {
    append(counters, ByteView(iv).first(8));
    appendBigEndian(counters, counter, 8);
  }
  Encryptor("aes-128-ecb", key, {}).update(counters);
  return counters;
}

CodedClip encode(const NalCodec& codec, const std::string& library, Size size, uint32_t frames,
                 const std::string& settings, Sampling sampling) {
  av_log_set_level(AV_LOG_QUIET);
  const AVCodec* found = avcodec_find_encoder_by_name(("lib" + library).c_str());
  if (found == nullptr) fail(PXC_ERROR_UNAVAILABLE, "this FFmpeg lacks lib{}", library);
  const media::Codec encoder(allocated(avcodec_alloc_context3(found)));
  const media::Frame frame = media::makeFrame();
  frame->width = encoder->width = static_cast<int>(size.width);
  frame->height = encoder->height = static_cast<int>(size.height);
  frame->format = encoder->pix_fmt = sampling == kP010 ? AV_PIX_FMT_YUV420P10 : AV_PIX_FMT_YUV420P;
  encoder->time_base = {1, 25};
  encoder->flags = AV_CODEC_FLAG_GLOBAL_HEADER;
  media::Options options;
  options.set((library + "-params").c_str(), settings);
  media::check(avcodec_open2(encoder.get(), found, options.get()), "start " + library);
  media::check(av_frame_get_buffer(frame.get(), 0), "allocate a picture");

  DecoderConfig config = codec.parseConfig(viewOf(encoder->extradata, encoder->extradata_size));
  config.lengthSize = 4;
  CodedClip clip{codec.serialiseConfig(config), {}, &codec};
  const Rgb scene = photograph({size.width + kPanStep * frames, size.height});
  const media::Packet packet = media::makePacket();
  for (uint32_t number = 0; number <= frames; ++number) {
    if (number < frames) paint(*frame, scene, number);
    frame->pts = number;
    media::check(avcodec_send_frame(encoder.get(), number < frames ? frame.get() : nullptr),
                 "encode a picture");
    while (avcodec_receive_packet(encoder.get(), packet.get()) >= 0)
      clip.samples.push_back({withLengths(media::bytesOf(*packet)), packet->pts});
    media::check(av_frame_make_writable(frame.get()), "allocate a picture");
  }
  return clip;
}

}  // namespace

CodedClip encodeH264(Size size, uint32_t frames, const std::string& settings) {
  return encode(h264::kCodec, "x264", size, frames, settings, kNv12);
}

// With one thread, x265 gives the same stream on any machine.
CodedClip encodeH265(Size size, uint32_t frames, const std::string& settings, Sampling sampling) {
  return encode(h265::kCodec, "x265", size, frames,
                "log-level=none:info=0:pools=1:frame-threads=1:" + settings, sampling);
}

media::Codec openDecoder(const NalCodec& codec, ByteView config,
                         const std::function<void(AVCodecContext&)>& adjust) {
  const AVCodec* found = avcodec_find_decoder_by_name(std::string(codec.name).c_str());
  media::Codec decoder(allocated(avcodec_alloc_context3(found)));
  const media::CodecParameters parameters(allocated(avcodec_parameters_alloc()));
  parameters->codec_type = AVMEDIA_TYPE_VIDEO;
  parameters->codec_id = found->id;
  // Without this, FFmpeg guesses the reorder depth, and drops pictures when it guesses low.
  parameters->video_delay = 8;
  media::setExtradata(*parameters, config);
  media::check(avcodec_parameters_to_context(decoder.get(), parameters.get()), "set up a decoder");
  decoder->flags |= AV_CODEC_FLAG_UNALIGNED;
  if (adjust) adjust(*decoder);
  media::check(avcodec_open2(decoder.get(), found, nullptr), "start FFmpeg's decoder");
  return decoder;
}

Bytes planesOf(const AVFrame& frame, Size size) {
  const bool isDeep = frame.format == AV_PIX_FMT_YUV420P10;
  Bytes bytes(size_t{size.width} * size.height * 3 / (isDeep ? 1 : 2));
  uint8_t* next = bytes.data();
  const auto put = [&](const uint8_t* row, size_t x) {
    const int sample = isDeep ? reinterpret_cast<const uint16_t*>(row)[x] << 6 : row[x];
    *next++ = static_cast<uint8_t>(sample);
    if (isDeep) *next++ = static_cast<uint8_t>(sample >> 8);
  };
  for (ptrdiff_t y = 0; y < size.height; ++y) {
    for (size_t x = 0; x < size.width; ++x) put(frame.data[0] + y * frame.linesize[0], x);
  }
  for (ptrdiff_t y = 0; y < size.height / 2; ++y) {
    for (size_t x = 0; x < size.width; ++x) put(frame.data[1 + x % 2] + y * frame.linesize[1], x / 2);
  }
  return bytes;
}

std::vector<Yuv> decodeSamples(const CodedClip& clip) {
  const media::Codec decoder = openDecoder(*clip.codec, clip.config);
  std::vector<Yuv> pictures;
  for (const CodedSample& sample : clip.samples) {
    const media::Packet packet = media::packetOf(sample.bytes);
    packet->pts = sample.time;
    decodeInto(pictures, *decoder, packet.get());
    // FFmpeg would discard the pictures that it holds, where we show every one that has a time.
    if (clip.codec != &h265::kCodec || !h265::endsSequence(nalUnitsIn(sample.bytes, 4).back())) continue;
    decodeInto(pictures, *decoder, nullptr);
    avcodec_flush_buffers(decoder.get());
  }
  decodeInto(pictures, *decoder, nullptr);
  return pictures;
}

std::vector<Yuv> decodeFile(const std::string& path) {
  const media::Input input = media::openInput(media::Location(path), nullptr);
  media::check(avformat_find_stream_info(input.get(), nullptr), "understand " + path);
  const std::span streams(input->streams, input->nb_streams);
  const auto codecOf = [](const AVStream* each) {
    return findNalCodec(avcodec_get_name(each->codecpar->codec_id));
  };
  const auto found =
      std::ranges::find_if(streams, [&](const AVStream* each) { return codecOf(each) != nullptr; });
  if (found == streams.end()) fail(PXC_ERROR_FORMAT, "{} has neither H.264 nor H.265", path);
  const AVStream& stream = **found;
  const media::Codec decoder =
      openDecoder(*codecOf(&stream), viewOf(stream.codecpar->extradata, stream.codecpar->extradata_size));
  std::vector<Yuv> pictures;
  for (const media::Packet packet = media::makePacket(); av_read_frame(input.get(), packet.get()) >= 0;
       av_packet_unref(packet.get())) {
    av_packet_rescale_ts(packet.get(), stream.time_base, media::kMicroseconds);
    if (packet->stream_index == stream.index) decodeInto(pictures, *decoder, packet.get());
  }
  decodeInto(pictures, *decoder, nullptr);
  return pictures;
}

CodedClip readH265Stream(const std::string& path) {
  const media::Input input = media::openInput(media::Location(path), "hevc");
  CodedClip clip{h265::serialiseConfig({}), {}, &h265::kCodec};
  for (const media::Packet packet = media::makePacket(); av_read_frame(input.get(), packet.get()) >= 0;
       av_packet_unref(packet.get()))
    clip.samples.push_back({withLengths(media::bytesOf(*packet)), std::ssize(clip.samples)});
  return clip;
}

Yuv readBack(Backend& backend, const OutputPicture& picture) {
  const PictureFormat& format = picture.planes.format;
  Bytes coded(format.totalBytes());
  copyMemory(backend, Memory::host(coded.data()), picture.planes.buffer->memory(), coded.size());
  Yuv yuv{format.croppedSize, {}, picture.microseconds};
  const size_t step = format.sampling.bytesPerSample();
  const auto addRows = [&](size_t first, size_t count) {
    for (size_t y = first; y < first + count; ++y)
      append(yuv.bytes, ByteView(coded).subspan(step * (y * format.codedSize.width + format.cropOrigin.x),
                                                step * yuv.size.width));
  };
  addRows(format.cropOrigin.y, yuv.size.height);
  addRows(format.codedSize.height + format.cropOrigin.y / 2, yuv.size.height / 2);
  // Vulkan leaves the low bits of P010 undefined.
  for (size_t at = 0; step == 2 && at < yuv.bytes.size(); at += 2) yuv.bytes[at] &= 0xc0;
  return yuv;
}

void encryptSample(MutableBytes sample, const Protection& protection, ByteView key) {
  const Scheme scheme = protection.scheme;
  const auto [encrypted, skipped] =
      scheme == Scheme::Cens || scheme == Scheme::Cbcs ? protection.pattern : Pattern{};
  const Bytes keystream = keystreamOf(protection.iv, key, sample.size());
  auto next = keystream.begin();
  std::optional<Encryptor> chain;
  for (const auto& [start, size] : protection.protectedRanges) {
    if (!chain || scheme == Scheme::Cbcs) chain.emplace("aes-128-cbc", key, protection.iv);
    for (size_t at = 0; at < size; at += kAesBlockSize) {
      const MutableBytes block = sample.subspan(start + at, std::min<size_t>(kAesBlockSize, size - at));
      if (at / kAesBlockSize % (encrypted + skipped) >= encrypted ||
          (block.size() < kAesBlockSize && scheme != Scheme::Cenc))
        continue;
      if (scheme == Scheme::Cbc1 || scheme == Scheme::Cbcs) {
        chain->update(block);
      } else {
        for (uint8_t& byte : block) byte ^= *next++;
      }
    }
  }
}

std::vector<ByteRange> protectedRangesOf(ByteView sample, uint32_t clearSize) {
  if (clearSize == 0) return {{0, static_cast<uint32_t>(sample.size())}};
  std::vector<ByteRange> ranges;
  for (const ByteView nalUnit : nalUnitsIn(sample, 4)) {
    if (nalUnit.size() <= clearSize) continue;
    ranges.push_back({static_cast<uint32_t>(nalUnit.data() - sample.data()) + clearSize,
                      static_cast<uint32_t>(nalUnit.size()) - clearSize});
  }
  return ranges;
}

}  // namespace pxc::reference
