// The parsers of format version 2, on seeded records and on every way to damage one a little.
#include "media/description.h"

#include <fcntl.h>

#include <random>

#include "media/original_file.h"
#include "media/payload.h"
#include "media/source.h"
#include "media/source_streams.h"
#include "tests/fuzz/message_harness.h"
#include "tests/fuzz/parser_harness.h"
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
  contents.programmes.push_back({7, {{{"service_name", "News"}}}, {0, 1}});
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
    const AVPacket* previous = nullptr;
    for (media::Packet& packet : packets) {
      packet = media::packetOf(randomBytes(random() % 200, round));
      packet->pts = anyTime();
      packet->dts = anyTime();
      packet->pos = std::max<int64_t>(anyTime(), -1);
      packet->duration = std::abs(anyTime());
      packet->flags =
          static_cast<int>(random()) & (AV_PKT_FLAG_KEY | AV_PKT_FLAG_DISCARD | AV_PKT_FLAG_DISPOSABLE);
      if (random() % 3 == 0)
        media::SideData{AV_PKT_DATA_NEW_EXTRADATA, randomBytes(10, round)}.addTo(*packet);
      media::appendRecordStart(payload, *packet, header.time, &packet == &packets.back(),
                               std::exchange(previous, packet.get()));
      append(payload, media::bytesOf(*packet));
    }
    const auto isSame = [](const media::Packet& a, const media::Packet& b) {
      return std::tie(a->pts, a->dts, a->duration, a->pos, a->flags) ==
                 std::tie(b->pts, b->dts, b->duration, b->pos, b->flags) &&
             std::ranges::equal(media::bytesOf(*a), media::bytesOf(*b)) &&
             std::ranges::equal(media::newExtradataOf(*a), media::newExtradataOf(*b));
    };
    CHECK(std::ranges::equal(media::packetsIn(header, payload), packets, isSame));
    payload.resize(random() % payload.size());
    const pxc_status status = statusOf([&] { media::packetsIn(header, payload); });
    CHECK((status == PXC_OK || status == PXC_ERROR_FORMAT));
  }
}

TEST_CASE_FIXTURE(Sandbox, "seeded packets and their remainder make up the file") {
  std::mt19937_64 random(24);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  for (uint32_t round = 0; round < 60; ++round) {
    const Bytes file = randomBytes(1 + random() % (round == 0 ? 4 * kMiB : 2000), round);
    write("source", file);
    write("copy", Bytes{});
    media::Remainder remainder(File::open(path("source"), O_RDONLY, "source"));
    media::OriginalWriter writer("file:" + path("copy").native(), "copy", {});
    size_t size = 0;
    const media::Remainder::Sink sink = [&](const Bytes& payload) {
      writer.writeRemainder(payload);
      for (const media::RemainderRun& each : media::runsIn(payload)) size += each.bytes.size();
      CHECK(statusOf([&] { fuzzRemainder(ByteView(payload).first(payload.size() - 1)); }) ==
            PXC_ERROR_FORMAT);
    };
    std::vector<bool> isInPacket(file.size());
    // The packets overlap and repeat, as an edit list's may, and begin behind their blocks' headers.
    for (size_t left = round == 0 ? 8000 : random() % 20; left > 0; --left) {
      const size_t start = random() % file.size();
      const media::Packet packet = media::packetOf(
          ByteView(file).subspan(start, 1 + random() % std::min<size_t>(file.size() - start, 200)));
      packet->pos = static_cast<int64_t>(start - random() % std::min<size_t>(start + 1, 20));
      const bool isRewritten = random() % 4 == 0;
      if (isRewritten) ++packet->data[random() % packet->size];
      remainder.exclude(*packet);
      writer.write(*packet);
      if (!isRewritten && packet->pos >= 0) std::fill_n(isInPacket.begin() + packet->pos, packet->size, true);
      remainder.writeSome(sink);
    }
    CHECK((size > 0) == (round == 0));
    remainder.writeRest(sink);
    writer.finish();
    if (round > 0) CHECK(std::cmp_less_equal(size, std::count(isInPacket.begin(), isInPacket.end(), false)));
    CHECK(read("copy") == file);
  }
  media::OriginalWriter gapped("file:" + path("copy").native(), "copy", {});
  gapped.writeRemainder(hex("000001aa0201bb"));
  CHECK(statusOf([&] { gapped.finish(); }) == PXC_ERROR_FORMAT);
}

TEST_CASE_FIXTURE(Sandbox, "a remainder's positions may be too large for an unsigned varint") {
  constexpr uint64_t kSize = 258 * kMiB;
  write("sparse", Bytes{});
  std::filesystem::resize_file(path("sparse"), kSize);
  uint64_t end = 0;
  media::Remainder(File::open(path("sparse"), O_RDONLY, "sparse")).writeRest([&](const Bytes& payload) {
    for (const auto& [position, bytes] : media::runsIn(payload)) end += position == end ? bytes.size() : 0;
  });
  CHECK(end == kSize);
}

TEST_SUITE_END();

}  // namespace pxc::test
