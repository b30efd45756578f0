// Sealed files written from an application's packets. FFmpeg makes the packets, and says what comes back.
#include <pixelcrypt/writer.h>

#include "media/ffmpeg.h"
#include "tests/player/playing.h"

namespace pxc::test {
namespace {

using WriterHandle = Owned<pxc_writer, pxc_writer_destroy>;

struct Writing : Sandbox {
  Writing() { need({"ffmpeg"}); }

  pxc_status open(const std::string& name, std::vector<const char*> recipients = {}, bool hasKey = true) {
    const std::string file = path(name);
    const std::string key = path("key");
    const pxc_writer_options options{sizeof options,    file.c_str(),      hasKey ? key.c_str() : nullptr,
                                     "A private title", recipients.data(), recipients.size()};
    pxc_writer* made = nullptr;
    const pxc_status status = pxc_writer_create(&options, &made);
    writer.reset(made);
    return status;
  }

  void load(const std::string& file) {
    input = media::openInput(media::Location(file), nullptr);
    REQUIRE(avformat_find_stream_info(input.get(), nullptr) >= 0);
  }

  pxc_writer_track trackOf(uint32_t index) const {
    const AVStream& stream = *input->streams[index];
    const AVCodecParameters& parameters = *stream.codecpar;
    return {.struct_size = sizeof(pxc_writer_track),
            .codec = avcodec_get_name(parameters.codec_id),
            .time_base_numerator = static_cast<uint32_t>(stream.time_base.num),
            .time_base_denominator = static_cast<uint32_t>(stream.time_base.den),
            .config = parameters.extradata,
            .config_size = static_cast<size_t>(parameters.extradata_size),
            .rotation = 90,
            .sample_rate = static_cast<uint32_t>(parameters.sample_rate),
            .channels = static_cast<uint32_t>(parameters.ch_layout.nb_channels),
            .language = "fre"};
  }

  pxc_status add(pxc_writer_track track) const { return pxc_writer_add_track(writer.get(), &track); }
  pxc_status put(pxc_writer_packet packet) const { return pxc_writer_write(writer.get(), &packet); }

  // The packet lasts until the next call.
  std::optional<pxc_writer_packet> nextPacket() const {
    av_packet_unref(held.get());
    if (av_read_frame(input.get(), held.get()) < 0) return std::nullopt;
    return pxc_writer_packet{sizeof(pxc_writer_packet),
                             static_cast<uint32_t>(held->stream_index),
                             held->flags & AV_PKT_FLAG_KEY,
                             held->data,
                             static_cast<size_t>(held->size),
                             held->pts,
                             held->dts,
                             held->duration};
  }

  std::string digestOf(const std::string& file, const char* options) const {
    return must(fmt::format("ffmpeg -v error -noautorotate -i '{}' {} -f md5 -", file, options)).output;
  }

  WriterHandle writer;
  media::Input input;
  media::Packet held = media::makePacket();
};

}  // namespace

TEST_SUITE_BEGIN("player/writer");

TEST_CASE_FIXTURE(Writing, "packets with lengths or start codes come back, with their tags and rotation") {
  engine();
  const std::string source = absolute(dataFile("media/plain.mp4"));
  must(fmt::format("ffmpeg -v error -i '{}' -c copy -muxdelay 0 a.ts", source));
  for (const std::string& file : {source, path("a.ts").native()}) {
    INFO(file);
    must("rm -f sealed clear.mp4");
    load(file);
    REQUIRE(open("sealed") == PXC_OK);
    for (const uint32_t track : {0, 1}) REQUIRE(add(trackOf(track)) == PXC_OK);
    while (const auto packet = nextPacket()) REQUIRE(put(*packet) == PXC_OK);
    REQUIRE(pxc_writer_finish(writer.get()) == PXC_OK);

    must("pixelcrypt unpack sealed -o clear.mp4 --key key");
    for (const char* options : {"-map v -fps_mode passthrough", "-map a -c copy"})
      CHECK(digestOf("clear.mp4", options) == digestOf(source, options));
    const Outcome probed = must("ffprobe clear.mp4");
    CHECK((probed.says("A private title") && probed.says("(fre)") && probed.says("rotation of -90")));
  }
  must("pixelcrypt play sealed --key key --headless --start 1.5 --frames 1 --dump shown");
  CHECK(picture("shown", 1).size == Size{180, 320});
}

TEST_CASE_FIXTURE(Writing, "a file for a recipient plays with the identity, loaded or imported") {
  engine();
  const std::string recipient = must("pixelcrypt keygen --identity -o me 2>&- | tr -d '\\n'").output;
  CHECK(open("sealed", {recipient.c_str()}) == PXC_ERROR_ARGUMENT);
  CHECK(open("sealed", {}, false) == PXC_ERROR_ARGUMENT);
  CHECK(open("sealed", {recipient.c_str(), nullptr}, false) == PXC_ERROR_ARGUMENT);
  CHECK(open("sealed", {"age1mistyped"}, false) == PXC_ERROR_WRONG_KEY);
  load(dataFile("media/plain.mp4"));
  REQUIRE(open("sealed", {recipient.c_str()}, false) == PXC_OK);
  for (const uint32_t track : {0, 1}) REQUIRE(add(trackOf(track)) == PXC_OK);
  while (const auto packet = nextPacket()) REQUIRE(put(*packet) == PXC_OK);
  REQUIRE(pxc_writer_finish(writer.get()) == PXC_OK);

  const Bytes identity = read("me");
  for (const bool isLoaded : {true, false}) {
    const Playing playing(path("sealed").native());
    mustPlay(isLoaded ? pxc_player_load_keys(playing.get(), path("me").c_str())
                      : pxc_player_import_keys(playing.get(), identity.data(), identity.size()));
    mustPlay(playing.start({.flags = PXC_PLAYER_UNTIMED}));
    CHECK(std::string(playing.ask<pxc_player_info>(pxc_player_get_info).title) == "A private title");
    CHECK(playing.finish() == PXC_OK);
  }
}

TEST_CASE_FIXTURE(Writing, "wrong calls are refused by name, and lose nothing") {
  load(dataFile("media/plain.mp4"));
  CHECK(open("key") == PXC_ERROR_EXISTS);
  REQUIRE(open("empty") == PXC_OK);
  CHECK(pxc_writer_finish(writer.get()) == PXC_ERROR_STATE);
  REQUIRE(open("sealed") == PXC_OK);
  CHECK(!has("empty"));

  CHECK(add(trackOf(1)) == PXC_ERROR_UNSUPPORTED);
  const auto changed = [](auto value, const auto& change) {
    change(value);
    return value;
  };
  CHECK(add(changed(trackOf(0), [](auto& track) { track.config_size = 0; })) == PXC_ERROR_ARGUMENT);
  CHECK(add(changed(trackOf(0), [](auto& track) { track.codec = "x264"; })) == PXC_ERROR_ARGUMENT);
  CHECK(add(changed(trackOf(0), [](auto& track) { track.rotation = 45; })) == PXC_ERROR_ARGUMENT);
  CHECK(add(changed(trackOf(0), [](auto& track) { track.time_base_denominator = 0; })) == PXC_ERROR_ARGUMENT);
  REQUIRE(add(trackOf(0)) == PXC_OK);
  CHECK(add(changed(trackOf(1), [](auto& track) { track.channels = 0; })) == PXC_ERROR_ARGUMENT);

  const pxc_writer_packet first = nextPacket().value();
  REQUIRE(first.track == 0);
  CHECK(put(changed(first, [](auto& packet) { packet.track = 1; })) == PXC_ERROR_ARGUMENT);
  CHECK(put(changed(first, [](auto& packet) { packet.size -= 9; })) == PXC_ERROR_FORMAT);
  REQUIRE(put(first) == PXC_OK);
  CHECK(put(changed(first, [](auto& packet) { --packet.decoding_time; })) == PXC_ERROR_ARGUMENT);
  CHECK(add(trackOf(1)) == PXC_ERROR_STATE);
  CHECK(pxc_writer_finish(writer.get()) == PXC_OK);
  CHECK(put(first) == PXC_ERROR_STATE);
  CHECK(must("pixelcrypt info sealed").says("picture, h264, 320x180"));
}

TEST_SUITE_END();

}  // namespace pxc::test
