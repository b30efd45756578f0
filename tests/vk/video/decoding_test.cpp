// From protected samples to planes, bit for bit as FFmpeg decodes the clear stream.
#include "tests/vk/video/decoding.h"
#include "tests/support/video/clips.h"

namespace pxc::test {
namespace {

// Reports every picture as good, as AMD's and Intel's drivers do.
struct WithoutStatus : h264::Decoder {
  explicit WithoutStatus(h264::Decoder& decoder) : inner(decoder) {}
  void checkDecodes(const h264::Sps& sps) const override { inner.checkDecodes(sps); }
  std::unique_ptr<Buffer> allocatePlanes(const PictureFormat& format) override {
    return inner.allocatePlanes(format);
  }
  Bitstream nextBitstream(uint64_t size) override { return inner.nextBitstream(size); }
  void start(const h264::CodedPicture& picture, std::span<const uint32_t> offsets, Memory planes) override {
    inner.start(picture, offsets, planes);
  }
  bool finish() override {
    inner.finish();
    return true;
  }

  h264::Decoder& inner;
};

// Fails each wait once the picture is finished, as a lost device does.
struct Lost : WithoutStatus {
  using WithoutStatus::WithoutStatus;
  bool finish() override {
    inner.finish();
    ++waitCount;
    fail(PXC_ERROR_DEVICE, "the device was lost");
  }

  size_t waitCount = 0;
};

struct Decoder : Decoding {
  Decoder() : Decoding(h264::kCodec) {}
  // The pipeline may be feeding `withoutStatus`.
  ~Decoder() { pipeline.reset(); }

  WithoutStatus withoutStatus{dynamic_cast<h264::Decoder&>(*decoder)};
};

}  // namespace

TEST_SUITE_BEGIN("vk/video/decoding");

TEST_CASE_FIXTURE(Decoder, "each kind of stream, under each kind of encryption") {
  const std::array<reference::Packaging, 4> packagings = {
      {{Scheme::Cenc, 1}, {Scheme::Cbcs, 1, {1, 0}}, {Scheme::Cenc, 12}, {Scheme::Cbcs, 32, {2, 3}}}};
  size_t count = 0;
  for (const NamedClip& named : testClips(usesStandIn() ? 4 : 60)) {
    INFO(named.name);
    const std::vector<Yuv> wanted = reference::decodeSamples(named.clip);
    for (size_t i = 0; i < (usesStandIn() ? 1 : 2); ++i)
      checkSame(decode({videoEngine.get(), named.clip, packagings[count++ % packagings.size()]}), wanted,
                false);
  }
}

TEST_CASE_FIXTURE(Decoder, "from a key frame of an open GOP, every picture that is shown is right") {
  for (const char* pyramid : {"none", "normal"}) {
    const reference::CodedClip clip = reference::encodeH264(
        {130, 70}, 40, fmt::format("open-gop=1:keyint=14:bframes=4:b-adapt=0:b-pyramid={}", pyramid));
    const std::vector<Yuv> wanted = reference::decodeSamples(clip);
    checkSame(decode({videoEngine.get(), clip, {Scheme::Cenc}}, 1), std::span(wanted).subspan(14), true);
  }
}

TEST_CASE_FIXTURE(Decoder, "a wrong key is reported, with or without the decoder's status") {
  for (const char* settings : {"keyint=250", "cabac=0", "repeat-headers=1"}) {
    const reference::CodedClip clip = reference::encodeH264({320, 180}, 10, settings);
    for (VideoDecoder* used : std::initializer_list<VideoDecoder*>{decoder.get(), &withoutStatus}) {
      for (const reference::Packaging& packaging :
           {reference::Packaging{Scheme::Cenc, 1}, {Scheme::Cenc, 48}, {Scheme::Cbcs, 48}}) {
        INFO(std::string(settings), ", ", packaging.clearSize, " clear bytes, ",
             std::string(nameOf(*packaging.scheme)), ", status ", used->reportsDamage());
        for (uint64_t seed = 2; seed < 6; ++seed) {
          startAgain(*used);
          CHECK(statusOf([&] { decode({videoEngine.get(), clip, packaging, seed}); }) == PXC_ERROR_WRONG_KEY);
        }
        checkSame(decode({videoEngine.get(), clip, packaging}), reference::decodeSamples(clip), true);
        CHECK(!pipeline->firstDamage());
      }
    }
  }
}

TEST_CASE_FIXTURE(Decoder, "on a lost device, every running picture is waited for before its planes go") {
  reference::ProtectedClip clip(videoEngine.get(), reference::encodeH264({320, 180}, 4, "keyint=250"),
                                {Scheme::Cenc});
  Lost lost(withoutStatus.inner);
  std::unique_ptr<DecodePipeline> failing = lost.createPipeline(samples);
  clip.addConfigTo(*failing);
  for (size_t i = 0; i < VideoDecoder::kMaxRunning; ++i) failing->add(clip.sample(i));
  REQUIRE(lost.waitCount == 0);
  failing.reset();
  CHECK(lost.waitCount == VideoDecoder::kMaxRunning);
}

TEST_CASE_FIXTURE(Decoder, "a lost or damaged picture is concealed, and the next IDR picture is exact") {
  for (const char* settings :
       {"bframes=0:ref=1", "bframes=0:ref=3:cabac=0", "bframes=2:b-adapt=0:b-pyramid=none"}) {
    const reference::CodedClip whole =
        reference::encodeH264({320, 180}, 40, fmt::format("keyint=25:min-keyint=25:scenecut=0:{}", settings));
    const std::vector<Yuv> wanted = reference::decodeSamples(whole);
    // In each of these streams, this sample is a P picture that later ones need.
    constexpr size_t kVictim = 16;
    reference::CodedClip lost = whole;
    lost.samples.erase(lost.samples.begin() + kVictim);
    reference::CodedClip garbled = whole;
    std::fill_n(&garbled.samples[kVictim].bytes[5], 4, 0);
    for (const reference::CodedClip* clip : {&lost, &garbled}) {
      INFO(std::string(settings), clip == &lost ? std::string(", lost") : std::string(", garbled"));
      startAgain(*decoder);
      const std::vector<Yuv> found = decode({videoEngine.get(), *clip, {Scheme::Cenc, 32}});
      REQUIRE(found.size() == 39);
      CHECK(pipeline->firstDamage());
      checkSame(std::span(found).first(15), std::span(wanted).first(15), true);
      checkSame(std::span(found).last(15), std::span(wanted).last(15), true);
      // Concealed pictures look like the video, and not like grey, green or whatever the memory held.
      for (const Yuv& picture : std::span(found).subspan(15, 9)) {
        const Bytes& right = wanted.at(picture.time - found[0].time).bytes;
        size_t total = 0;
        for (size_t at = 0; at < right.size(); ++at) total += std::abs(picture.bytes[at] - right[at]);
        CHECK(total / right.size() < 12);
      }
    }
  }
}

TEST_CASE_FIXTURE(Decoder, "each encrypted file") {
  for (const EncryptedFile& file : kEncryptedFiles) {
    INFO(std::string(file.name));
    checkSame(decodeFile(dataFile("media/cenc") / file.name, dataFile("media/cenc/test.key")),
              reference::decodeFile(dataFile("media") / file.clear), true);
  }
}

TEST_CASE_FIXTURE(Decoder, "each sealed copy") {
  for (const std::string name :
       {"four-slices.mp4", "edit-list.mp4", "variable-rate.mp4", "cover-first.mkv"}) {
    INFO(name);
    checkSame(decodeSealedCopy(dataFile("media/" + name)), reference::decodeFile(dataFile("media/" + name)),
              true);
  }
}

TEST_SUITE_END();

// clear/NAME.* is sealed as a copy, and each cenc/NAME.*.mp4 must give the same pictures with cenc/test.key.
TEST_CASE_FIXTURE(Decoder, "the videos in PIXELCRYPT_TEST_FOOTAGE" *
                               doctest::test_suite("vk/video/decoding:footage")) {
  const char* folder = secure_getenv("PIXELCRYPT_TEST_FOOTAGE");
  if (folder == nullptr) skipSuite("PIXELCRYPT_TEST_FOOTAGE is not set");
  const std::filesystem::path encrypted = std::filesystem::path(folder) / "cenc";
  for (const std::filesystem::path& clear :
       std::filesystem::directory_iterator(std::filesystem::path(folder) / "clear")) {
    INFO(clear.native());
    const std::vector<Yuv> wanted = reference::decodeFile(clear);
    checkSame(decodeSealedCopy(clear), wanted, false);
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(encrypted)) {
      INFO(file.native());
      if (file.stem().stem() == clear.stem())
        checkSame(decodeFile(file, encrypted / "test.key"), wanted, true);
    }
  }
}

}  // namespace pxc::test
