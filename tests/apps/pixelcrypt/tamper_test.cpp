// Sealed files that have been changed. Each change is named, and nothing from it is written.
#include "media/sealed_file.h"
#include "tests/support/sandbox.h"

namespace pxc::test {
namespace {

struct Entry {
  uint32_t track;
  Bytes bytes;
  int64_t time;
};

// A sealed file taken apart, with no knowledge of the key.
struct Container {
  explicit Container(const std::filesystem::path& path)
      : input(media::openInput(media::Location(path), "matroska")) {
    for (const AVStream* stream : std::span(input->streams, input->nb_streams))
      tracks.push_back(stream->codecpar);
    for (const media::Packet packet = media::makePacket(); av_read_frame(input.get(), packet.get()) >= 0;
         av_packet_unref(packet.get())) {
      entries.push_back({static_cast<uint32_t>(packet->stream_index),
                         {packet->data, packet->data + packet->size},
                         packet->pts});
    }
  }

  std::vector<Entry>::iterator find(uint32_t track, int number) {
    return std::find_if(entries.begin(), entries.end(),
                        [&](const Entry& entry) { return entry.track == track && number-- == 0; });
  }

  void erase(uint32_t track) {
    std::erase_if(entries, [track](const Entry& entry) { return entry.track == track; });
  }

  void save(const std::filesystem::path& path) const {
    media::Muxer muxer(av_guess_format("matroska", nullptr, nullptr), "file:" + path.native(), path);
    for (const AVCodecParameters* track : tracks)
      avcodec_parameters_copy(muxer.addStream({1, 1000}).codecpar, track);
    media::Options options;
    muxer.start(options);
    for (const Entry& entry : entries) {
      const media::Packet packet = media::packetOf(entry.bytes);
      packet->pts = packet->dts = entry.time;
      packet->flags = AV_PKT_FLAG_KEY;
      muxer.write(static_cast<int>(entry.track), *packet, {1, 1000});
    }
    muxer.finish();
  }

  media::Input input;
  std::vector<AVCodecParameters*> tracks;
  std::vector<Entry> entries;
};

struct Tampering : Sandbox {
  Tampering() {
    engine();
    pack("plain.mp4");
    pack("plain.mp4", "other");
  }

  void checkRefused(int status, std::string_view message, size_t maxPictures) const {
    INFO(message);
    must("rm -rf shown; mkdir shown");
    mustFail("pixelcrypt play changed --key key --headless --dump shown", status, message);
    CHECK(list("shown").size() <= maxPictures);
    mustFail("pixelcrypt unpack changed -o clear.mkv --key key", status, message);
  }

  void check(std::string_view message, size_t maxPictures,
             const std::function<void(Container&, Container& other)>& change) const {
    Container container(path("sealed"));
    Container other(path("other"));
    change(container, other);
    container.save(path("changed"));
    checkRefused(3, message, maxPictures);
  }
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/tamper");

TEST_CASE_FIXTURE(Tampering,
                  "a file that is only rewritten still plays, so the failures below are the changes'") {
  Container(path("sealed")).save(path("changed"));
  must("pixelcrypt play changed --key key --headless --dump shown");
  CHECK(list("shown").size() == 50);
  must("pixelcrypt play changed --key key --headless --start 1 --dump later");
  CHECK(list("later").size() == 25);
}

TEST_CASE_FIXTURE(Tampering, "keys") {
  must("pixelcrypt keygen -o stranger; cat stranger key >several");
  write("same-id", viewOf(fmt::format("{0}:{0}", kKeyId)));
  write("lone", viewOf(kKey));
  mustFail("pixelcrypt play sealed --key stranger --headless --dump shown", 3,
           fmt::format("wrong key: this needs the key with id {}", kKeyId));
  mustFail("pixelcrypt unpack sealed -o clear.mkv --key same-id", 3, "wrong key");
  must(
      "pixelcrypt play sealed --key several --headless --frames 1 && pixelcrypt play sealed --key lone "
      "--headless --frames 1");
}

TEST_CASE_FIXTURE(Tampering, "packets") {
  for (const uint32_t track : {0, 1}) {
    const size_t before = track == 0 ? 10 : 50;
    const auto name = [track](const char* format) {
      return fmt::format(fmt::runtime(format), track == 0 ? "0 (picture)" : "1 (audio)");
    };
    check(name("message 10 of track {} failed authentication"), before,
          [&](Container& c, Container&) { c.find(track, 10)->bytes[100] ^= 1; });
    check(name("dropped: message 10 of track {}"), before,
          [&](Container& c, Container&) { c.entries.erase(c.find(track, 10)); });
    check(name("message 9 of track {} is repeated"), before,
          [&](Container& c, Container&) { c.entries.insert(c.find(track, 9), Entry(*c.find(track, 9))); });
    check(name("reordered: message 10 of track {}"), before,
          [&](Container& c, Container&) { std::swap(c.find(track, 10)->bytes, c.find(track, 11)->bytes); });
    check("foreign", before,
          [&](Container& c, Container& other) { c.find(track, 10)->bytes = other.find(track, 10)->bytes; });
  }
  check("dropped: message 0", 0, [](Container& c, Container&) { c.entries.erase(c.find(0, 0)); });
  check("cut off", 50, [](Container& c, Container&) { c.entries.pop_back(); });
}

TEST_CASE_FIXTURE(Tampering, "tracks") {
  check("a track was removed", 0, [](Container& c, Container&) {
    c.erase(2);
    c.tracks.pop_back();
  });
  check("track 1 (audio) was removed", 50, [](Container& c, Container&) { c.erase(1); });
  check("description", 0, [](Container& c, Container&) { c.entries.erase(c.find(2, 0)); });
  check("(description) failed authentication", 0,
        [](Container& c, Container& other) { c.find(2, 0)->bytes = other.find(2, 0)->bytes; });
  check("foreign", 0, [](Container& c, Container& other) { c.tracks[1] = other.tracks[1]; });
  check("foreign", 0, [](Container& c, Container&) { c.tracks.push_back(c.tracks[1]); });
  const media::Input clear = media::openInput(media::Location(dataFile("media/plain.mp4")), nullptr);
  AVCodecParameters* unsealed = clear->streams[0]->codecpar;
  unsealed->codec_tag = 0;
  check("foreign", 0, [&](Container& c, Container&) { c.tracks.push_back(unsealed); });
  check("foreign", 0, [&](Container& c, Container&) { c.tracks[0] = unsealed; });
  check("the preamble is damaged", 0, [](Container& c, Container&) { c.tracks[0]->extradata[40] ^= 1; });
}

TEST_CASE_FIXTURE(Tampering, "a seek does not hide a change after its time") {
  Container container(path("sealed"));
  container.entries.erase(container.find(0, 15), container.find(0, 30));
  container.save(path("changed"));
  mustFail("pixelcrypt play changed --key key --headless --start 1", 3, "dropped");
}

TEST_CASE_FIXTURE(Tampering, "a track that joins a file while it is open gives no packets") {
  Container container(path("sealed"));
  container.tracks.push_back(container.tracks[1]);
  container.entries.push_back({3, Bytes(100, 1), container.entries.back().time});
  container.save(path("changed"));
  write("open", read("sealed"));
  media::SealedReader reader(std::make_unique<media::Source>(media::Location(path("open"))));
  while (reader.next()) {
  }
  write("open", read("changed"));
  reader.seek(0);
  size_t count = 0;
  for (; const std::optional<media::TrackPacket> packet = reader.next(); ++count) CHECK(packet->track < 3);
  CHECK(count > container.entries.size() / 2);
}

TEST_CASE_FIXTURE(Tampering, "a file whose cues are noise plays, and seeks") {
  Bytes file = read("sealed");
  const Bytes cuesId = hex("1c53bb6b");
  std::ranges::copy(randomBytes(60, 1),
                    std::find_end(file.begin(), file.end(), cuesId.begin(), cuesId.end()) + 4);
  write("changed", file);
  must("pixelcrypt play changed --key key --headless --dump shown");
  must("pixelcrypt play changed --key key --headless --start 1 --dump later");
  CHECK(list("shown").size() == 50);
  CHECK(list("later").size() == 25);
}

TEST_CASE_FIXTURE(Tampering, "a file cut off anywhere") {
  const Bytes whole = read("sealed");
  for (const size_t size : {whole.size() - 1, whole.size() - 45, whole.size() / 2}) {
    write("changed", ByteView(whole).first(size));
    checkRefused(3, "cut off", 50);
  }
  for (const size_t size : {0, 100}) {
    write("changed", ByteView(whole).first(size));
    checkRefused(1, size == 0 ? "it is empty" : "cut off", 0);
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
