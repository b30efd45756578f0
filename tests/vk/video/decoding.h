// The fixture that takes a clip or a file through a video decoder.
#pragma once

#include "media/manifest/streaming.h"
#include "media/protected_file.h"
#include "player/input/cenc_input.h"
#include "player/input/sealed_input.h"
#include "tests/oracles/protected_clip.h"
#include "tests/support/sandbox.h"
#include "tests/support/video/video_device.h"

namespace pxc::test {

using reference::Yuv;

struct Decoding : VideoDevice {
  explicit Decoding(const NalCodec& codec) : decoder(openDecoder(codec)) {}

  static void endStreams(Decoding* self) { self->streams.reset(); }

  // Starts a new pipeline, which has verified no keys yet.
  void startAgain(VideoDecoder& with) {
    pipeline.reset();
    pipeline = with.createPipeline(samples);
  }

  void collect(std::vector<Yuv>& pictures) {
    for (auto& ready = pipeline->ready(); !ready.empty(); ready.pop_front())
      pictures.push_back(reference::readBack(backend(), ready.front()));
  }

  template <typename Clip = reference::ProtectedClip>
  std::vector<Yuv> decode(Clip&& clip, size_t first = 0) {
    pipeline->restart();
    clip.addConfigTo(*pipeline);
    std::vector<Yuv> pictures;
    for (size_t i = first; i < clip.size(); ++i) {
      pipeline->add(clip.sample(i));
      collect(pictures);
    }
    pipeline->release();
    collect(pictures);
    return pictures;
  }

  std::unique_ptr<player::ProtectedInput> inputOf(media::CencReader& reader, const std::string& keyPath) {
    return std::make_unique<player::CencInput>(reader, videoEngine.get(), KeyFile::read(keyPath));
  }
  std::unique_ptr<player::ProtectedInput> inputOf(media::SealedReader& reader, const std::string& keyPath) {
    return std::make_unique<player::SealedInput>(reader, videoEngine.get(), KeyFile::read(keyPath));
  }
  std::unique_ptr<player::ProtectedInput> inputOf(media::Manifest& manifest, const std::string& keyPath) {
    streams = media::openStreams(manifest, KeyFile::read(keyPath), {.isForPlayer = true, .adapts = true});
    return inputOf(*streams, keyPath);
  }

  std::vector<Yuv> decodeFile(const std::string& path, const std::string& keyPath) {
    const media::ProtectedFile file{media::Location(path)};
    // A manifest's streams must end before it does.
    const Owned<Decoding, endStreams> guard(this);
    const auto input = file.visit([&](auto& reader) { return inputOf(reader, keyPath); });
    pipeline->restart();
    std::vector<Yuv> pictures;
    std::shared_ptr<const Bytes> config;
    while (!input->hasEnded()) {
      input->packets().waitForMoreThan(0);
      const auto packet = input->packets().takeNext();
      if (packet && packet->track != 0) input->check(*packet);
      if (!packet || packet->track != 0) continue;
      const player::OpenedSample opened = input->openSample(*packet);
      if (std::exchange(config, opened.config) != opened.config) pipeline->addConfig(*config);
      pipeline->add(opened.sample);
      collect(pictures);
    }
    pipeline->release();
    collect(pictures);
    return pictures;
  }

  std::vector<Yuv> decodeSealedCopy(const std::filesystem::path& clear) {
    const Sandbox sandbox;
    sandbox.must(
        fmt::format("pixelcrypt pack '{}' --codec copy -o sealed --key key", absolute(clear).native()));
    return decodeFile(sandbox.path("sealed"), sandbox.path("key"));
  }

  std::unique_ptr<media::CencReader> streams;
  std::unique_ptr<VideoDecoder> decoder;
  SampleDevice samples{backend()};
  std::unique_ptr<DecodePipeline> pipeline = decoder->createPipeline(samples);
};

inline void checkSame(std::span<const Yuv> found, std::span<const Yuv> wanted, bool withTimes) {
  CHECK(found.size() == wanted.size());
  REQUIRE(!wanted.empty());
  size_t same = 0;
  const auto isSame = [&](size_t i) {
    return found[i].size == wanted[i].size && found[i].bytes == wanted[i].bytes &&
           (!withTimes || std::abs((found[i].time - found[0].time) - (wanted[i].time - wanted[0].time)) <= 1);
  };
  while (same < std::min(found.size(), wanted.size()) && isSame(same)) ++same;
  CHECK(same == wanted.size());
}

}  // namespace pxc::test
