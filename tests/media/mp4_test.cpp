// The MP4 reader, with no device: against libavformat where that is right, and on damaged files.
#include <fstream>
#include <random>

#include "media/cenc/mp4_stream.h"
#include "tests/fuzz/parser_harness.h"
#include "tests/support/devices.h"
#include "tests/support/video/clips.h"

namespace pxc::test {
namespace {

Bytes encryptedFile(const char* name) {
  std::ifstream file(dataFile("media/cenc") / name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

media::Mp4Stream readerOf(ByteView file) {
  return media::Mp4Stream(std::make_unique<media::Source>(file), {});
}

std::vector<mp4::LocatedSample> restOf(media::Mp4Stream& reader, uint32_t track) {
  std::vector<mp4::LocatedSample> samples;
  while (const auto sample = reader.nextLocation()) {
    if (sample->track == track) samples.push_back(*sample);
  }
  return samples;
}

int64_t timeOf(const media::Mp4Stream& stream, const mp4::LocatedSample& sample) {
  return media::timeBaseOf(stream.header().tracks[sample.track].timeBase).microseconds(sample.time);
}

size_t offsetOf(const Bytes& file, std::string_view type) {
  return std::search(file.begin(), file.end(), type.begin(), type.end()) - file.begin();
}

}  // namespace

TEST_SUITE_BEGIN("media/mp4");

TEST_CASE("each sample has the size, time and key flag that libavformat gives for the clear file") {
  for (const EncryptedFile& name : kEncryptedFiles) {
    for (uint32_t track = 0; track < (name.hasAudio ? 2 : 1); ++track) {
      INFO(std::string(name.name), ", track ", track);
      const Bytes file = encryptedFile(name.name);
      media::Mp4Stream reader = readerOf(file);
      const media::Input clear = media::openInput(media::Location(dataFile("media") / name.clear), nullptr);
      const media::Packet packet = media::makePacket();
      for (const mp4::LocatedSample& sample : restOf(reader, track)) {
        do {
          av_packet_unref(packet.get());
          REQUIRE(av_read_frame(clear.get(), packet.get()) == 0);
        } while (packet->stream_index != static_cast<int>(track));
        CHECK((sample.size == static_cast<uint32_t>(packet->size) && sample.time == packet->pts &&
               sample.decodeTime == packet->dts &&
               sample.isSync == ((packet->flags & AV_PKT_FLAG_KEY) != 0)));
      }
      for (av_packet_unref(packet.get()); av_read_frame(clear.get(), packet.get()) == 0;
           av_packet_unref(packet.get()))
        CHECK(packet->stream_index != static_cast<int>(track));
      CHECK(std::abs(*reader.header().end - clear->streams[0]->duration * 1000000 / 12800) < 50000);
    }
  }
}

TEST_CASE("a seek, from anywhere to anywhere, gives the last key frame before it and the audio from there") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  for (const EncryptedFile& name : kEncryptedFiles) {
    const Bytes file = encryptedFile(name.name);
    media::Mp4Stream reader = readerOf(file);
    const std::vector<mp4::LocatedSample> all = restOf(reader, 0);
    for (int round = 0; round < 40; ++round) {
      const int64_t time = static_cast<int64_t>(random() % 3400000) - 200000;
      INFO(std::string(name.name), " at ", time);
      auto wanted = all.begin();
      for (auto sample = all.begin(); sample != all.end(); ++sample) {
        if (sample->isSync && timeOf(reader, *sample) <= time) wanted = sample;
      }
      reader.seek(time);
      const auto identityOf = [](const mp4::LocatedSample& sample) {
        return std::tuple(sample.offset, sample.time, sample.protection ? sample.protection->iv : Block{},
                          sample.protection ? sample.protection->keyId : Block{});
      };
      CHECK(std::ranges::equal(restOf(reader, 0), std::span(wanted, all.end()), {}, identityOf, identityOf));
      if (!name.hasAudio || time > 1900000) continue;
      reader.seek(time);
      const int64_t audio = timeOf(reader, restOf(reader, 1).at(0));
      CHECK(std::abs(audio - std::max<int64_t>(time, 0)) < 24000);
    }
  }
}

TEST_CASE("a count or a size past its limit is refused at once") {
  const auto statusWith = [](const char* name, std::string_view type, ptrdiff_t offset,
                             std::string_view bytes) {
    Bytes file = encryptedFile(name);
    std::ranges::copy(hex(bytes), file.begin() + static_cast<ptrdiff_t>(offsetOf(file, type)) + offset);
    return statusOf([&] { fuzzMp4(file); });
  };
  CHECK(statusWith("cenc.mp4", "trun", 4, "00000001ffffffff") == PXC_ERROR_LIMIT);
  CHECK(statusWith("cenc.mp4", "trun", 4, "0000000100ffffff") == PXC_ERROR_FORMAT);
  CHECK(statusWith("cenc-by-ffmpeg.mp4", "stsz", 8, "00000001ffffffff") == PXC_ERROR_LIMIT);
  CHECK(statusWith("cenc.mp4", "senc", 8, "00000018") == PXC_ERROR_FORMAT);
  CHECK(statusWith("cenc.mp4", "senc", 22, "0001") == PXC_ERROR_FORMAT);
  CHECK(statusWith("cenc.mp4", "tenc", 11, "20") == PXC_ERROR_FORMAT);
  CHECK(statusWith("cenc.mp4", "moov", -4, "7fffffff") == PXC_ERROR_TRUNCATED);
}

TEST_CASE("a header with no tracks, before a damaged fragment, is an error") {
  const Bytes file = hex("000000106d6f6f76000000086d766578000000106d6f6f66");
  CHECK(statusOf([&] { fuzzMp4(file); }) != PXC_OK);
  CHECK_NOTHROW(statusOf([&] { fuzzMp4Copy(file); }));
}

TEST_CASE("an index shows a cut between fragments, and a later header must have the same kinds of track") {
  const Bytes whole = encryptedFile("cenc.mp4");
  const std::vector<mp4::Box> boxes = mp4::boxesIn(whole);
  const ByteView cut(whole.data(), boxes.end()[-2].body.data() - 8);
  CHECK(statusOf([&] { fuzzMp4(cut); }) == PXC_ERROR_TRUNCATED);

  Bytes joined = whole;
  append(joined, whole);
  CHECK(fuzzMp4(joined) == 100);
  append(joined, encryptedFile("cbcs.mp4"));
  media::Mp4Stream stream = readerOf(joined);
  const std::vector<mp4::LocatedSample> samples = restOf(stream, 0);
  REQUIRE(samples.size() == 150);
  CHECK(stream.header().end == 6000000);
  for (size_t i = 1; i < samples.size(); ++i) CHECK(samples[i].decodeTime == samples[i - 1].decodeTime + 512);
  stream.seek(4500000);
  const mp4::LocatedSample sought = restOf(stream, 0).at(0);
  CHECK((sought.offset == samples[100].offset && sought.time == samples[100].time &&
         sought.protection->scheme == Scheme::Cbcs));
  append(joined, encryptedFile("cbcs-two-tracks.mp4"));
  CHECK_THROWS_WITH(fuzzMp4(joined), doctest::Contains("a second header, with other tracks"));
}

TEST_CASE("a source that cannot seek is read from start to end, however little of it is buffered") {
  for (const char* name : {"cenc-key-rotation.mp4", "cbcs-two-tracks.mp4"}) {
    const Bytes file = encryptedFile(name);
    media::Mp4Stream reader(std::make_unique<media::Source>(file, false), {});
    size_t count = 0;
    while (reader.next()) ++count;
    CHECK(count == fuzzMp4(file));
  }
}

TEST_CASE("a file that is cut anywhere but between fragments is refused") {
  const Bytes file = encryptedFile("cbcs-two-tracks.mp4");
  std::vector<size_t> counts;
  for (size_t size = 0; size <= file.size(); size += size < 2500 || size + 13 > file.size() ? 1 : 13) {
    const pxc_status status = statusOf([&] { counts.push_back(fuzzMp4(ByteView(file).first(size))); });
    REQUIRE((status == PXC_OK || isRefusal(status)));
  }
  CHECK((counts.size() <= 6 && counts.back() == 138));
}

TEST_CASE("a damaged file gives an error, or samples whose ranges lie inside them") {
  std::mt19937 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  std::map<bool, int> outcomes;
  for (const EncryptedFile& name : kEncryptedFiles) {
    const Bytes whole = encryptedFile(name.name);
    for (int round = 0; round < 400; ++round) {
      Bytes file = whole;
      for (int left = 1 + round % 3; left > 0; --left) {
        file[(offsetOf(whole, "moov") + random() % 2500) % file.size()] =
            std::array<uint8_t, 4>{0, 0xff, 1, static_cast<uint8_t>(random())}.at(random() % 4);
      }
      const pxc_status status = statusOf([&] { fuzzMp4(file); });
      REQUIRE_MESSAGE((status == PXC_OK || isRefusal(status)), std::string(name.name), ", round ", round,
                      ": ", status);
      ++outcomes[status == PXC_OK];
      if (round % 8 != 0) continue;
      const pxc_status copying = statusOf([&] { fuzzMp4Copy(file); });
      REQUIRE((copying == PXC_OK || isRefusal(copying)));
    }
  }
  CHECK((outcomes[true] > 500 && outcomes[false] > 500));
}

TEST_SUITE_END();

}  // namespace pxc::test
