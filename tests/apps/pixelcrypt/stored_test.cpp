// Files of every released format version, which each later release must open. Never make them again.
#include "base/host_crypto.h"
#include "tests/support/sandbox.h"

namespace pxc::test {

TEST_CASE_FIXTURE(Sandbox,
                  "a sealed file of version 1 opens whole" * doctest::test_suite("apps/pixelcrypt/stored")) {
  engine();
  need({"ffmpeg"});
  const std::string arguments =
      fmt::format("'{0}.sealed' --key '{0}.key'", absolute(dataFile("stored/version-1")).native());
  must("pixelcrypt play --headless --dump shown " + arguments);
  Bytes pixels;
  for (size_t i = 1; i <= list("shown").size(); ++i) append(pixels, picture("shown", i).pixels);
  // These are the digests of the five pictures as libjpeg-turbo decodes them, and of the source's audio.
  CHECK(toHex(sha256(pixels)) == "8802be2c6e18d24a078f3d3031e1b7cdf287e401cfc255f3c1089ba882ff551d");
  must("pixelcrypt unpack -o clear.mkv " + arguments);
  CHECK(must("ffmpeg -v error -i clear.mkv -map a -f md5 -").says("MD5=26934d91b5cc57903fe90a238e9480e0"));
}

TEST_CASE_FIXTURE(Sandbox, "a sealed copy of H.264 in version 1 opens whole" *
                               doctest::test_suite("apps/pixelcrypt/stored")) {
  engine();
  need({"ffmpeg"});
  must(fmt::format("pixelcrypt unpack '{0}-h264.sealed' --key '{0}.key' -o clear.mp4",
                   absolute(dataFile("stored/version-1")).native()));
  // These are the digests of the source's video and audio, as FFmpeg decodes them.
  CHECK(must("ffmpeg -v error -i clear.mp4 -map v -f md5 -").says("MD5=8b1421e902182f985f9217606af9a1bb"));
  CHECK(must("ffmpeg -v error -i clear.mp4 -map a -f md5 -").says("MD5=756639e274cbf9ea1dac3d7799c51d45"));
}

TEST_CASE_FIXTURE(Sandbox,
                  "a sealed file of version 2 opens whole" * doctest::test_suite("apps/pixelcrypt/stored")) {
  engine();
  need({"ffmpeg"});
  const auto unpack = [&](const char* file, const char* key) {
    must(fmt::format("pixelcrypt unpack '{0}/{1}' --key '{0}/{2}' -o clear.mkv",
                     absolute(dataFile("stored")).native(), file, key));
  };
  SUBCASE("with a key file") { unpack("version-2.sealed", "version-1.key"); }
  SUBCASE("for a recipient") { unpack("recipients.sealed", "recipients.identity"); }
  // These are the digests of the source's video, audio and subtitle packets.
  CHECK(must("ffmpeg -v error -dump_attachment:t note -i clear.mkv -map v -map a -map s -c copy -f "
             "streamhash -hash md5 -")
            .output ==
        "0,v,MD5=6a8c934b44359fb22d7a601743e54bef\n1,a,MD5=89d4db3b86820c8a8276d1eb8bb934cd\n"
        "2,s,MD5=6f15b8d4b7287d60a8ea3d1c5cbadc84\n");
  CHECK(must("cat note").output == "An attachment\n");
  const Outcome probed = must("ffprobe clear.mkv");
  CHECK((probed.says(": Stored") && probed.says(": One") && probed.says("(fre): Audio")));
}

}  // namespace pxc::test
