// Damage to a sealed file's container. libavformat, reading the intact file, says what the messages are.
#include <map>

#include "engine/cpu/backend.h"
#include "frames/receiver.h"
#include "frames/sender.h"
#include "media/sealed_file.h"
#include "media/track_setup.h"
#include "tests/support/sandbox.h"

namespace pxc::test {
namespace {

struct Stored {
  uint32_t track;
  Bytes bytes;

  bool operator==(const Stored&) const = default;
};

std::vector<Stored> remainingIn(media::SealedReader& reader) {
  std::vector<Stored> messages;
  while (const std::optional<media::TrackPacket> packet = reader.next())
    messages.push_back({packet->track, {packet->bytes().begin(), packet->bytes().end()}});
  return messages;
}

// Three seconds of two tracks. The first has a key frame every 600 ms, and is large enough to fill clusters.
struct SmallSealedFile : Sandbox {
  SmallSealedFile() {
    const Bytes setup = media::PictureSetup{{{16, 16}}, {5, 1}}.serialise();
    frames::Sender sender(*host, *key,
                          {.duration = 3000000,
                           .tracks = {{frames::TrackKind::Picture, {1, 1000}, setup},
                                      {frames::TrackKind::Audio, {1, 1000}, {}}}});
    preamble = sender.preamble().serialise();
    media::SealedWriter writer("file:" + path("sealed").native(), "sealed", sender.preamble());
    for (int64_t time = 0; time < 3000; time += 200) {
      const bool isKey = time % 600 == 0;
      writer.write(0, sender.seal(0, {.key = isKey, .time = time}, randomBytes(700, time + 700)), 1000 * time,
                   isKey);
      writer.write(1, sender.seal(1, {.time = time + 50}, randomBytes(20, time + 20)), 1000 * (time + 50));
    }
    for (const uint32_t track : {0, 1}) writer.write(track, sender.finish(track, 3000), 3000000);
    writer.finish();
    load("sealed");
  }

  void load(const std::string& name) {
    file = read(name);
    messages.clear();
    starts.clear();
    const media::Input input = media::openInput(media::Location(path(name)), "matroska");
    for (const media::Packet packet = media::makePacket(); av_read_frame(input.get(), packet.get()) >= 0;
         av_packet_unref(packet.get())) {
      messages.push_back(
          {static_cast<uint32_t>(packet->stream_index), {packet->data, packet->data + packet->size}});
      const Bytes& bytes = messages.back().bytes;
      starts.push_back(std::search(file.begin(), file.end(), bytes.begin(), bytes.end()) - file.begin());
    }
    REQUIRE(messages.size() == 32);
    duration = input->duration;
  }

  static media::SealedReader readerOf(ByteView bytes, bool seekable = true) {
    return media::SealedReader(std::make_unique<media::Source>(bytes, seekable));
  }

  // Returns how many messages a seek skipped, or nothing unless all the rest came and a receiver accepts
  // them.
  std::optional<size_t> skippedBySeek(media::SealedReader& reader, int64_t time) {
    reader.seek(time);
    const std::vector<Stored> rest = remainingIn(reader);
    if (rest.size() > messages.size() || !std::equal(rest.rbegin(), rest.rend(), messages.rbegin()))
      return std::nullopt;
    const auto [verdict, isNew] = verdicts.try_emplace({time, rest.size()});
    if (isNew) {
      verdict->second = statusOf([&] {
        frames::Receiver receiver(*host, *key, preamble);
        receiver.seek(time + 1);
        for (const Stored& message : rest) receiver.check(message.track, message.bytes);
        receiver.finish();
      });
    }
    const auto first = std::ranges::find(rest, 0U, &Stored::track);
    if (verdict->second != PXC_OK || 1000 * frames::Message::parse(first->bytes).header.time > time)
      return std::nullopt;
    return messages.size() - rest.size();
  }

  bool givesEverything(ByteView bytes) {
    try {
      media::SealedReader piped = readerOf(bytes, false);
      media::SealedReader reader = readerOf(bytes);
      return remainingIn(piped) == messages && skippedBySeek(reader, 1900000) &&
             skippedBySeek(reader, 700000);
    } catch (const Error&) {
      return false;
    }
  }

  // Returns whether the reader gives every message that is intact in these bytes, in order.
  bool givesAllThatIsLeft(const Bytes& bytes) const {
    const auto isIntact = [&](const Stored& message) { return std::ranges::count(messages, message) > 0; };
    media::SealedReader reader = readerOf(bytes, false);
    std::vector<Stored> given = remainingIn(reader);
    std::erase_if(given, std::not_fn(isIntact));
    size_t count = 0;
    for (size_t i = 0; i < messages.size(); ++i) {
      const bool came = count < given.size() && given[count] == messages[i];
      count += came ? 1 : 0;
      const ByteView block = ByteView(file)
                                 .subspan(sizeFieldOf(i).first - 1)
                                 .first(starts[i] + messages[i].bytes.size() + 1 - sizeFieldOf(i).first);
      if (!came && memmem(bytes.data(), bytes.size(), block.data(), block.size()) != nullptr) return false;
    }
    return count == given.size();
  }

  // Returns the start and end of a block's size field. The block's four-byte header follows it.
  std::pair<size_t, size_t> sizeFieldOf(size_t message) const {
    return {starts[message] - 4 - (messages[message].bytes.size() + 4 < 127 ? 1 : 2), starts[message] - 4};
  }

  std::unique_ptr<Backend> host = cpu::createBackend();
  std::unique_ptr<Key> key = host->importKey({nullptr, 16}, hex(kKey));
  Bytes preamble;
  Bytes file;
  int64_t duration = 0;
  std::vector<Stored> messages;
  std::vector<size_t> starts;
  std::map<std::pair<int64_t, size_t>, pxc_status> verdicts;
};

}  // namespace

TEST_SUITE_BEGIN("media/container");

TEST_CASE_FIXTURE(SmallSealedFile,
                  "a flipped bit matters only in a message, its block's size or the preamble") {
  enum class Part { Container, Message, BlockSize, Preamble };
  std::vector<Part> parts(file.size(), Part::Container);
  for (size_t i = 0; i < messages.size(); ++i) {
    std::fill_n(&parts[starts[i]], messages[i].bytes.size(), Part::Message);
    std::fill(&parts[sizeFieldOf(i).first], &parts[sizeFieldOf(i).second], Part::BlockSize);
  }
  for (auto at = file.begin();
       (at = std::search(at, file.end(), preamble.begin(), preamble.end())) != file.end(); ++at)
    std::fill_n(&parts[at - file.begin() - 4], 4 + preamble.size(), Part::Preamble);

  std::string failures;
  for (size_t bit = 0; bit < 8 * file.size(); ++bit) {
    const Part part = parts[bit / 8];
    if (part == Part::Message) continue;
    Bytes changed = file;
    changed[bit / 8] ^= 1 << bit % 8;
    bool isRight = false;
    if (part == Part::Container) isRight = givesEverything(changed);
    if (part == Part::BlockSize) isRight = givesAllThatIsLeft(changed);
    if (part == Part::Preamble) isRight = statusOf([&] { readerOf(changed); }) != PXC_OK;
    if (!isRight) failures += fmt::format(" {:#x}.{}", bit / 8, bit % 8);
  }
  CHECK(failures == "");
  CHECK(std::ranges::count(parts, Part::Container) > 1500);
}

TEST_CASE_FIXTURE(SmallSealedFile,
                  "a flipped bit is handled the same when the message before it ends like a block's id") {
  for (size_t i = 0; i < messages.size(); ++i)
    file[starts[i] + messages[i].bytes.size() - 1] = messages[i].bytes.back() = i % 2 == 0 ? 0xa1 : 0xa3;
  for (size_t i = 1; i < messages.size(); ++i) {
    for (size_t bit = 8 * (starts[i - 1] + messages[i - 1].bytes.size()); bit < 8 * starts[i]; ++bit) {
      Bytes changed = file;
      changed[bit / 8] ^= 1 << bit % 8;
      media::SealedReader reader = readerOf(changed, false);
      const bool isInSize = bit / 8 >= sizeFieldOf(i).first && bit / 8 < sizeFieldOf(i).second;
      CHECK_MESSAGE((isInSize ? givesAllThatIsLeft(changed) : remainingIn(reader) == messages), bit);
    }
  }
}

TEST_CASE_FIXTURE(SmallSealedFile,
                  "a seek lands on the latest key frame, with cues in front, behind or nowhere") {
  need({"ffmpeg"});
  must("ffmpeg -v error -i sealed -map 0 -c copy -copyinkf -f matroska behind");
  must("ffmpeg -v error -i sealed -map 0 -c copy -copyinkf -f matroska - >nowhere");
  for (const char* name : {"sealed", "behind", "nowhere"}) {
    INFO(std::string(name));
    load(name);
    media::SealedReader reader = readerOf(file);
    CHECK(reader.duration() == duration);
    for (const int64_t time : {1900, 100, 600, 599, 9000, 1200, 0})
      CHECK(skippedBySeek(reader, 1000 * time) == std::min<int64_t>(time, 2400) / 600 * 6);
  }
}

TEST_CASE_FIXTURE(SmallSealedFile, "every intact message comes, before and after a hole or a cut") {
  std::string failures;
  const Bytes noise = randomBytes(4096, 1);
  for (size_t start = starts[0] - 20; start < file.size(); start += 23) {
    const auto at = static_cast<ptrdiff_t>(start);
    if (!givesAllThatIsLeft({file.begin(), file.begin() + at})) failures += fmt::format(" cut at {}", start);
    for (const ptrdiff_t maxSize : {1, 100, 4096}) {
      const ptrdiff_t size = std::min(maxSize, std::ssize(file) - at);
      std::array<Bytes, 4> changed = {file, file, file, file};
      changed[0].erase(changed[0].begin() + at, changed[0].begin() + at + size);
      changed[1].insert(changed[1].begin() + at, noise.begin(), noise.begin() + size);
      std::fill_n(changed[2].begin() + at, size, 0);
      std::copy_n(noise.begin(), size, changed[3].begin() + at);
      for (size_t kind = 0; kind < changed.size(); ++kind) {
        if (!givesAllThatIsLeft(changed.at(kind))) failures += fmt::format(" {}:{}+{}", kind, start, size);
      }
    }
  }
  CHECK(failures == "");
}

TEST_CASE_FIXTURE(SmallSealedFile, "blocks within blocks take no quadratic time") {
  // Each block claims 1 MiB, and there are 40,000 of them.
  Bytes block = hex("a33000008100000001");
  file.resize(sizeFieldOf(0).first - 1);
  for (int count = 0; count < 40000; ++count) {
    block.resize(50 + count % 7);
    append(file, block);
  }
  media::SealedReader reader = readerOf(file);
  uint64_t given = 0;
  while (const std::optional<media::TrackPacket> packet = reader.next()) given += packet->bytes().size();
  CHECK(given > 0);
  CHECK(given < 256 * kMiB);
}

// About one tag in a thousand ends so.
TEST_CASE_FIXTURE(SmallSealedFile,
                  "a message that ends like the start of a block costs no message after a hole") {
  constexpr size_t kPicture = 8;
  REQUIRE(messages[kPicture].track == 0);
  Bytes& message = messages[kPicture].bytes;
  // This is a SimpleBlock's ID, and the start of a size that ends in the next block's ID and size.
  std::ranges::copy(hex("a320"), message.end() - 2);
  std::ranges::copy(message, &file[starts[kPicture]]);
  for (const size_t lost : {kPicture - 2, kPicture}) {
    Bytes holed = file;
    std::fill_n(&holed[starts[lost] - 10], 100, 0);
    // The misread size now fits in the file.
    holed.resize(file.size() + 64 * kKiB);
    CHECK_MESSAGE(givesAllThatIsLeft(holed), lost);
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
