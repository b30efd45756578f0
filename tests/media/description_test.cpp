// The parsers of format version 2, on seeded records and on every way to damage one a little.
#include "media/description.h"

#include <random>

#include "media/payload.h"
#include "media/source_streams.h"
#include "tests/fuzz/message_harness.h"
#include "tests/support/sandbox.h"

namespace pxc::test {
namespace {

std::vector<Bytes> messagesOf(const media::Contents& contents) {
  std::vector<Bytes> messages;
  media::writeDescription(contents,
                          [&](ByteView payload) { messages.emplace_back(payload.begin(), payload.end()); });
  return messages;
}

media::Contents sampleContents() {
  const media::SourceStreams streams{media::Location(dataFile("media/rotated.mp4"))};
  media::Contents contents = streams.contents();
  contents.tracks = streams.otherTracks();
  contents.tracks.push_back(streams.video().copy());
  contents.chapters.push_back({{1, 1000}, INT64_MIN, INT64_MAX, {{{"title", "\xff not UTF-8"}}}});
  for (const size_t size : {size_t{0}, kMiB, size_t{0}, size_t{7}})
    contents.attachments.push_back({streams.video().copy(), randomBytes(size, 1)});
  return contents;
}

}  // namespace

TEST_SUITE_BEGIN("media/description");

TEST_CASE("a description reads back as it was written, and only whole attachments are kept") {
  const std::vector<Bytes> messages = messagesOf(sampleContents());
  REQUIRE(messages.size() == 3);
  media::DescriptionReader whole(messages[0]);
  media::DescriptionReader cut(messages[0]);
  whole.add(messages[1]);
  cut.add(messages[1]);
  CHECK(statusOf([&] { cut.add(Bytes(8)); }) == PXC_ERROR_FORMAT);
  CHECK(cut.take().attachments.size() == 3);
  whole.add(messages[2]);
  REQUIRE(whole.isWhole());
  CHECK(messagesOf(whole.take()) == messages);
}

TEST_CASE("a description is refused if it is cut anywhere, and survives any changed byte") {
  const Bytes description = messagesOf(sampleContents())[0];
  for (size_t at = 0; at < description.size(); ++at) {
    CHECK(statusOf([&] { media::DescriptionReader(ByteView(description).first(at)); }) == PXC_ERROR_FORMAT);
    for (const uint8_t byte : hex("00017eff")) {
      Bytes changed = description;
      changed[at] = byte;
      CHECK_NOTHROW(fuzzMessages(changed));
    }
  }
}

TEST_CASE("seeded packets come back from their records with their times, flags and side data") {
  std::mt19937_64 random(24);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  const auto anyTime = [&] { return static_cast<int64_t>(random()) >> (3 + random() % 61); };
  for (uint32_t round = 0; round < 300; ++round) {
    const frames::Header header{.time = anyTime(), .version = frames::kLatestVersion};
    std::vector<media::Packet> packets(1 + random() % 5);
    Bytes payload;
    for (media::Packet& packet : packets) {
      packet = media::packetOf(randomBytes(random() % 200, round));
      packet->pts = anyTime();
      packet->dts = anyTime();
      packet->duration = std::abs(anyTime());
      packet->flags =
          static_cast<int>(random()) & (AV_PKT_FLAG_KEY | AV_PKT_FLAG_DISCARD | AV_PKT_FLAG_DISPOSABLE);
      if (random() % 3 == 0)
        media::SideData{AV_PKT_DATA_NEW_EXTRADATA, randomBytes(10, round)}.addTo(*packet);
      media::appendRecordStart(payload, *packet, header.time, &packet == &packets.back());
      append(payload, media::bytesOf(*packet));
    }
    const auto isSame = [](const media::Packet& a, const media::Packet& b) {
      return std::tie(a->pts, a->dts, a->duration, a->flags) ==
                 std::tie(b->pts, b->dts, b->duration, b->flags) &&
             std::ranges::equal(media::bytesOf(*a), media::bytesOf(*b)) &&
             std::ranges::equal(media::newExtradataOf(*a), media::newExtradataOf(*b));
    };
    CHECK(std::ranges::equal(media::packetsIn(header, payload), packets, isSame));
    payload.resize(random() % payload.size());
    const pxc_status status = statusOf([&] { media::packetsIn(header, payload); });
    CHECK((status == PXC_OK || status == PXC_ERROR_FORMAT));
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
