// Wrong keys are told from right ones by the structure of each codec.
#include "media/cenc/key_trial.h"

#include "media/cenc/host_decryptor.h"
#include "media/cenc/sample_stream.h"
#include "tests/support/video/streams.h"

namespace pxc::test {
namespace {

struct TryingKeys : Streams {
  pxc_status statusWith(const std::string& file, const std::string& key) const {
    media::silenceLog();
    const auto stream =
        media::openSampleStream(std::make_unique<media::Source>(media::Location(path(file))), {});
    media::HostDecryptor decryptor(KeyFile::parse(viewOf(key)));
    media::KeyTrial trial;
    return statusOf([&] {
      while (const std::optional<media::TrackPacket> packet = stream->next()) {
        if (!trial.wants(*packet)) continue;
        Bytes plaintext(packet->bytes().begin(), packet->bytes().end());
        decryptor.decrypt(*packet->protection, plaintext);
        trial.add(*packet, plaintext);
      }
      trial.finish();
    });
  }

  void checkTells(const std::string& clear, const std::string& scheme, uint64_t wrongKeys = 20) const {
    INFO(clear, " in ", scheme);
    const std::string packaged = "packaged" + clear.substr(clear.find('.'));
    package(fmt::format("in={},stream=0,output={} --protection_scheme {}", clear, packaged, scheme));
    CHECK(statusWith(packaged, std::string(kKey)) == PXC_OK);
    for (uint64_t seed = 0; seed < wrongKeys; ++seed)
      CHECK(statusWith(packaged, toHex(randomBytes(16, seed))) == PXC_ERROR_WRONG_KEY);
  }
};

}  // namespace

TEST_SUITE_BEGIN("media/key_trial");

TEST_CASE_FIXTURE(TryingKeys, "H.265, VP8, VP9, AV1 and Opus show a wrong key") {
  encode("hevc.mp4", {160, 90}, 1.5, "-c:v libx265");
  for (const char* scheme : {"cenc", "cbcs"}) checkTells("hevc.mp4", scheme);
  encode("vp9.webm", {160, 90}, 1.5, "-c:v libvpx-vp9 -deadline realtime");
  encode("vp8.webm", {160, 90}, 1.5, "-c:v libvpx -deadline realtime");
  encode("av1.mp4", {160, 90}, 1.5, "-c:v libaom-av1 -usage realtime -cpu-used 8");
  encodeTone("opus.webm", 1);
  encodeTone("opus.mp4", 1, "-c:a libopus -strict -2");
  for (const char* clear : {"vp9.webm", "vp8.webm", "av1.mp4", "opus.webm", "opus.mp4"})
    checkTells(clear, "cenc");
}

TEST_CASE_FIXTURE(TryingKeys,
                  "a right key passes on a lone picture that is flat, cropped, padded or in slices") {
  for (const char* source : {"color=black:s=330x186", "color=white:s=1920x1080", "smptebars=s=330x186"}) {
    for (const char* codec :
         {"libx265 -x265-params log-level=none", "libx265 -x265-params log-level=none:slices=2:hash=1",
          "libx265 -x265-params log-level=none:lossless=1:wpp=0", "libvpx-vp9 -deadline realtime",
          "libvpx-vp9 -deadline realtime -minrate 2M -maxrate 2M -b:v 2M"}) {
      INFO(std::string(source), " ", std::string(codec));
      must(fmt::format("ffmpeg -v error -y -f lavfi -i {} -frames 1 -preset ultrafast -c:v {} flat.mp4",
                       source, codec));
      checkTells("flat.mp4", "cenc", 0);
    }
  }
  for (const char* duration : {"2.5", "60", "120"}) {
    encodeTone("opus.webm", 2, fmt::format("-frame_duration {}", duration));
    checkTells("opus.webm", "cenc", 3);
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
