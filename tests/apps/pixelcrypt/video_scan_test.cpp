// What is, and is not, in the host memory of a player of H.264 or H.265.
#include <unistd.h>

#include "engine/runner.h"
#include "tests/oracles/h264_reference.h"
#include "tests/support/memory_scan.h"
#include "tests/support/video/encrypted_files.h"
#include "tests/support/video/video_device.h"
#include "tests/support/web_server.h"
#include "vk/resources.h"

namespace pxc::test {
namespace {

struct ScanningVideo : EncryptedFiles {
  // The needles are slice data from well past the headers, and pixels as the decoder and presenter hold them.
  Needles needlesFor(const std::string& clear, const std::string& arguments, size_t first) const {
    Needles needles;
    const media::Input input = media::openInput(media::Location(path(clear)), nullptr);
    const NalCodec& codec = *findNalCodec(avcodec_get_name(input->streams[0]->codecpar->codec_id));
    for (const media::Packet packet = media::makePacket(); av_read_frame(input.get(), packet.get()) >= 0;
         av_packet_unref(packet.get())) {
      if (packet->stream_index != 0) continue;
      for (const ByteView nalUnit : nalUnitsIn(media::bytesOf(*packet), 4)) {
        for (size_t at = 64; codec.isSlice(nalUnit) && at + 24 <= nalUnit.size(); at += 200)
          needles.add("slice data", nalUnit.subspan(at, 24));
      }
    }
    const std::vector<reference::Yuv> pictures = reference::decodeFile(path(clear));
    for (const reference::Yuv& yuv : std::span(pictures).subspan(first, 3)) {
      const size_t pitch = 2 * yuv.bytes.size() / 3 / yuv.size.height;
      for (size_t row = 0; row < yuv.size.height; row += 5)
        needles.add("luma", ByteView(yuv.bytes).subspan(row * pitch + row * 16 % (pitch - 32),
                                                        16 * pitch / yuv.size.width));
    }
    must(fmt::format("rm -rf shown; {} play {} --headless --frames 1 --dump shown", player, arguments));
    addPixels(needles, picture("shown", 1));
    return needles;
  }

  std::string findingsIn(const std::string& clear, const std::string& arguments, std::string_view key,
                         size_t first = 0) const {
    Needles needles = needlesFor(clear, arguments, first);
    needles.addKey("key", hex(key));
    needles.add("key", viewOf(key).last(16));
    addRoundKeys(needles, hex(key));
    return scanPaused(*this, fmt::format("{} play {} --headless --paused", player, arguments), needles);
  }

  // The stand-in decodes on the CPU, so it is the control: the same search must find what it holds.
  static void check(const std::string& findings,
                    const char* ofStandIn = "key, luma, pixel row, round key, slice data") {
    CHECK(findings == (usesStandIn() ? ofStandIn : ""));
  }

  void checkEncryptedAndSealed(const char* encoding) const {
    if (!usesStandIn() && !onDiscreteGpu()) skipSuite("there is no discrete GPU");
    writeFootage("footage.y4m", {1280, 720}, 12);
    must(fmt::format("ffmpeg -v error -i footage.y4m -preset veryfast -crf 15 {} clear.mp4", encoding));
    encryptWithFfmpeg(*this, "-i clear.mp4");
    check(findingsIn("clear.mp4", "encrypted.mp4 --key key", kKey));
    must("pixelcrypt pack clear.mp4 --codec copy -o sealed --key key");
    // A sealed file's keys are derived ones, which the `apps/pixelcrypt/memory` suite looks for.
    check(findingsIn("clear.mp4", "sealed --key key", kKey), "luma, pixel row, slice data");
  }

  std::string player = h264Player();
};

}  // namespace

TEST_CASE_FIXTURE(ScanningVideo, "the paused player of H.265 has no key, slice data or pixels" *
                                     doctest::test_suite("apps/pixelcrypt/video_scan:h265")) {
  checkEncryptedAndSealed("-pix_fmt yuv420p10 -c:v libx265 -x265-params log-level=none");
}

TEST_CASE_FIXTURE(ScanningVideo, "the paused player has no key, slice data or pixels" *
                                     doctest::test_suite("apps/pixelcrypt/video_scan")) {
  checkEncryptedAndSealed("-c:v libx264");

  // This plays under the second key, since the first is a published one that libraries have in their
  // self-tests.
  const std::string second = must("tail -1 keys | tee second | cut -d: -f2 | tr -d '\\n'").output;
  check(findingsIn("media/three-seconds.mp4", "cenc/cenc-key-rotation.mp4 --start 2.5 --key second", second,
                   62));
}

TEST_CASE_FIXTURE(ScanningVideo, "the paused player of a manifest has no key, slice data or pixels" *
                                     doctest::test_suite("apps/pixelcrypt/video_scan:manifest")) {
  if (!usesStandIn() && !onDiscreteGpu()) skipSuite("there is no discrete GPU");
  need({"packager"});
  const WebServer server([this](const Exchange& exchange) { exchange.serveFolder(path("stream")); });
  writeFootage("footage.y4m", {1280, 720}, 12);
  // A pattern would leave most of the slice data in the clear.
  for (const auto& [codec, manifest] : {std::pair{"libx264", "/stream.mpd"},
                                        {"libx265 -x265-params log-level=none:open-gop=0", "/master.m3u8"}}) {
    must(
        fmt::format("ffmpeg -v error -y -i footage.y4m -preset veryfast -crf 15 -g 6 -c:v {} clear.mp4 && "
                    "packager --quiet "
                    "in=clear.mp4,stream=0,output=stream/video.mp4 --enable_raw_key_encryption --keys "
                    "key_id={}:key={} --clear_lead 0 "
                    "--segment_duration 0.2 --mpd_output stream/stream.mpd --hls_master_playlist_output "
                    "stream/master.m3u8",
                    codec, kKeyId, kKey));
    check(findingsIn("clear.mp4", server.url(manifest) + " --key key", kKey));
  }
}

TEST_CASE_FIXTURE(VideoDevice, "slices that wait for the decoder are in no mapping of the driver's" *
                                   doctest::test_suite("apps/pixelcrypt/video_scan:bitstream")) {
  const std::unique_ptr<VideoDecoder> decoder = openDecoder();
  const Bytes slices = randomBytes(100000, 1);
  Needles needles;
  needles.add("slice data", ByteView(slices).subspan(50000, 24));
  copyMemory(backend(), decoder->nextBitstream(slices.size()).memory, Memory::host(slices.data()),
             slices.size());
  CHECK(scan(getpid(), needles, "/dev/").empty());

  const vk::DeviceBuffer mapped(*device, slices.size(), vk::Placement::Host);
  std::ranges::copy(slices, mapped.mapped().begin());
  CHECK(scan(getpid(), needles, "/dev/") == Findings{"slice data"});
}

}  // namespace pxc::test
