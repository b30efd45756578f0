// From protected H.265 to planes, bit for bit as FFmpeg decodes the clear stream.
#include "tests/oracles/sealed_clip.h"
#include "tests/support/video/encrypted_files.h"
#include "tests/support/video/h265_clips.h"
#include "tests/vk/video/decoding.h"

namespace pxc::test {
namespace {

// These are Shaka Packager's two, FFmpeg 7's with one and two clear bytes, and FFmpeg 5.1's.
const std::array<reference::Packaging, 5> kH265Packagings = {
    {{Scheme::Cenc, 32}, {Scheme::Cbcs, 32}, {Scheme::Cenc, 1}, {Scheme::Cenc, 2}, {Scheme::Cenc, 0}}};

struct H265Decoding : Decoding {
  H265Decoding() : Decoding(h265::kCodec) {}
};

}  // namespace

TEST_SUITE_BEGIN("vk/video/h265_decoding");

TEST_CASE_FIXTURE(H265Decoding, "each kind of stream, under each kind of encryption") {
  size_t count = 0;
  for (const NamedClip& named : h265Clips(40)) {
    INFO(named.name);
    startAgain(*decoder);
    const std::vector<Yuv> wanted = reference::decodeSamples(named.clip);
    for (size_t i = 0; i < (usesStandIn() ? 1 : 2); ++i)
      checkSame(decode({videoEngine.get(), named.clip, kH265Packagings.at(count++ % kH265Packagings.size())}),
                wanted, false);
    CHECK(pipeline->firstDamage().value_or("") == "");
  }
}

TEST_CASE_FIXTURE(H265Decoding, "sealed streams with long-term references and changes of size, twice over") {
  for (const reference::CodedClip& clip : {syntheticH265(1, 24).clip, changingH265Clip()}) {
    reference::SealedClip sealed(backend(), clip);
    const std::vector<Yuv> wanted = reference::decodeSamples(clip);
    for (int pass = 0; pass < 2; ++pass) checkSame(decode(sealed), wanted, false);
    CHECK(!pipeline->firstDamage());
  }
}

TEST_CASE_FIXTURE(H265Decoding,
                  "after a seek into an open GOP, every picture from its CRA picture on is right") {
  const reference::CodedClip clip = openGopH265Clip();
  const std::vector<Yuv> wanted = reference::decodeSamples(clip);
  const reference::ProtectedClip encrypted(videoEngine.get(), clip, {Scheme::Cenc, 2});
  checkSame(decode(encrypted, 9), std::span(wanted).subspan(16), true);
  checkSame(decode(encrypted, 1), std::span(wanted).subspan(8), true);
  CHECK(!pipeline->firstDamage());
}

TEST_CASE_FIXTURE(H265Decoding, "a wrong key is reported, whether or not the headers are clear") {
  const reference::CodedClip clip = reference::encodeH265({144, 144}, 10, "rd=1");
  for (const auto& [scheme, clearSize] : {std::pair{Scheme::Cenc, 0U},
                                          {Scheme::Cenc, 1},
                                          {Scheme::Cenc, 2},
                                          {Scheme::Cenc, 32},
                                          {Scheme::Cbcs, 32}}) {
    for (uint64_t seed = 2; seed < 5; ++seed) {
      startAgain(*decoder);
      CHECK(statusOf([&] {
              decode({videoEngine.get(), clip, {scheme, clearSize}, seed});
            }) == PXC_ERROR_WRONG_KEY);
    }
  }
}

TEST_CASE_FIXTURE(H265Decoding, "a sample that has only another layer's slice is not blamed on the key") {
  reference::CodedClip clip = syntheticH265(0, 2).clip;
  const std::vector<Yuv> wanted = reference::decodeSamples(clip);
  clip.samples.insert(clip.samples.begin() + 1, {hex("000000042609ffff"), 0});
  for (const uint32_t clearSize : {0, 2}) {
    startAgain(*decoder);
    checkSame(decode({videoEngine.get(), clip, {Scheme::Cenc, clearSize}}), wanted, false);
  }
}

TEST_CASE_FIXTURE(H265Decoding, "a lost picture is concealed, and the next IDR picture is exact") {
  reference::CodedClip clip =
      reference::encodeH265({144, 144}, 16, "rd=1:bframes=0:open-gop=0:keyint=12:scenecut=0");
  const std::vector<Yuv> wanted = reference::decodeSamples(clip);
  clip.samples.erase(clip.samples.begin() + 9);
  const std::vector<Yuv> found = decode({videoEngine.get(), clip, {Scheme::Cenc}});
  REQUIRE(found.size() == 15);
  CHECK(pipeline->firstDamage().value().ends_with("(a picture that it needs is missing)"));
  checkSame(std::span(found).first(9), std::span(wanted).first(9), true);
  checkSame(std::span(found).last(4), std::span(wanted).last(4), true);
}

TEST_CASE_FIXTURE(H265Decoding,
                  "pictures take their peak luminance from clear SEI, unless the container has one") {
  const reference::ProtectedClip clip(
      videoEngine.get(), reference::encodeH265({144, 144}, 2, "repeat-headers=1:max-cll=700,100", kP010),
      {Scheme::Cenc, 64});
  ProtectedSample second = clip.sample(1);
  second.appearance.peakLuminance = 600;
  pipeline->add(clip.sample(0));
  pipeline->add(second);
  pipeline->release();
  CHECK(pipeline->ready().at(0).planes.appearance.peakLuminance == 700);
  CHECK(pipeline->ready().at(1).planes.appearance.peakLuminance == 600);
}

TEST_CASE_FIXTURE(H265Decoding, "a file that FFmpeg encrypts, and its sealed copy") {
  const EncryptedFiles files;
  files.must(
      "ffmpeg -v error -f lavfi -i testsrc2=154x146:d=0.6 -pix_fmt yuv420p10 -c:v libx265 -x265-params "
      "log-level=none:keyint=6:slices=2 clear.mp4");
  encryptWithFfmpeg(files, "-i clear.mp4");
  const std::vector<Yuv> wanted = reference::decodeFile(files.path("clear.mp4"));
  checkSame(decodeFile(files.path("encrypted.mp4"), files.path("key")), wanted, true);
  checkSame(decodeSealedCopy(files.path("clear.mp4")), wanted, true);
}

TEST_SUITE_END();

// FFmpeg discards what no_output_of_prior_pics_flag tells it to, so each of its pictures must be among ours,
// in order.
TEST_CASE_FIXTURE(H265Decoding, "the raw streams in PIXELCRYPT_TEST_H265_STREAMS" *
                                    doctest::test_suite("vk/video/h265_decoding:footage")) {
  const char* folder = secure_getenv("PIXELCRYPT_TEST_H265_STREAMS");
  if (folder == nullptr) skipSuite("PIXELCRYPT_TEST_H265_STREAMS is not set");
  size_t count = 0;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    INFO(file.native());
    const reference::CodedClip clip = reference::readH265Stream(file);
    startAgain(*decoder);
    std::vector<Yuv> found;
    try {
      found = decode({videoEngine.get(), clip, {Scheme::Cenc, 2}});
    } catch (const Error& error) {
      // A clear stream is refused for what it is, and never for its key.
      startAgain(*decoder);
      CHECK(statusOf([&] { decode({videoEngine.get(), clip, {}}); }) == PXC_ERROR_UNSUPPORTED);
      MESSAGE(file.native(), ": ", std::string(error.what()));
      continue;
    }
    CHECK(!pipeline->firstDamage());
    auto next = found.begin();
    const std::vector<Yuv> wanted = reference::decodeSamples(clip);
    CHECK((!wanted.empty() && std::ranges::all_of(wanted, [&](const Yuv& picture) {
      next = std::ranges::find(next, found.end(), picture.bytes, &Yuv::bytes);
      return next != found.end() && (*next++).size == picture.size;
    })));
    ++count;
  }
  CHECK(count > 0);
}

}  // namespace pxc::test
