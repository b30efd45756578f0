// Seeded cuts and holes in each container, read with the code that pack uses.
#include <random>

#include "media/packing/packer.h"
#include "media/payload.h"
#include "tests/media/sources.h"

namespace pxc::test {
namespace {

struct SweptFile {
  const char* name;
  const char* options;  // FFmpeg's options, up to the file name
  bool isH264;
  bool declaresItsEnd;
  // Of 100 holes, how many may go unnoticed because they lie within data that still decodes.
  int maxUnnoticed;
};

constexpr std::array kSweptFiles = {
    SweptFile{"a.mkv", "", true, true, 0},
    SweptFile{"live.mkv", "-f matroska - >", true, false, 0},
    SweptFile{"a.webm", "-c:v libvpx -deadline realtime -c:a libopus", false, true, 25},
    SweptFile{"a.ts", "-c:v libx264 -c:a aac", true, false, 0},
    SweptFile{"a.m2ts", "-c:a ac3", false, false, 0},
    SweptFile{"a.flv", "-c:v libx264 -c:a aac", true, false, 5},
    SweptFile{"a.mp4", "-movflags faststart", true, true, 5},
    SweptFile{"fragments.mp4", "-movflags frag_keyframe+empty_moov", true, false, 5},
    SweptFile{"a.avi", "-c:v mpeg4 -c:a mp2", false, true, 5},
    SweptFile{"a.ogv", "-c:a libvorbis", false, true, 0},
    SweptFile{"a.vob", "-c:a mp2", false, false, 10}};

struct Reading {
  bool isDamaged = false;
  std::vector<Bytes> pictures;  // their payloads
};

Reading readAsPackDoes(const std::filesystem::path& path, bool copies) {
  Reading reading;
  const pxc_status status = statusOf([&] {
    media::SourceStreams streams(media::Location(path),
                                 {[&](const media::Damage&) { reading.isDamaged = true; }});
    using Pictures = media::PackPlan::Pictures;
    media::Packer packer(streams, {copies ? Pictures::Copy : Pictures::Jpeg, 50});
    while (!packer.hasEnded()) packer.advance(true);
    for (const media::Sample& sample : packer.framers()[0]->ready()) {
      const media::Packet packet = std::move(media::packetsIn({.picture = sample.header.picture,
                                                               .layout = sample.header.layout,
                                                               .version = frames::kLatestVersion},
                                                              sample.payload)
                                                 .at(0));
      reading.pictures.emplace_back(packet->data, packet->data + packet->size);
    }
  });
  reading.isDamaged = reading.isDamaged || status != PXC_OK;
  return reading;
}

struct Sweep : Sources {
  int rounds = secure_getenv("PIXELCRYPT_TEST_ROUNDS") != nullptr
                   ? std::stoi(secure_getenv("PIXELCRYPT_TEST_ROUNDS"))
                   : 12;
  std::mt19937 random{21};  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat

  Reading readChanged(ByteView bytes, bool copies) const {
    write("changed", bytes);
    return readAsPackDoes(path("changed"), copies);
  }

  // A cut passes only where the container has no end of its own, and then every picture is whole.
  int unnoticedCuts(const SweptFile& file, const Reading& whole, bool copies) {
    const Bytes bytes = read(file.name);
    int count = 0;
    for (int round = 0; round < rounds; ++round) {
      size_t size = 1 + random() % (bytes.size() - 1);
      // Recorders write whole packets and sectors.
      if (round % 2 == 1) size -= size % (std::string_view(file.name) == "a.ts" ? 188 : 2048);
      INFO("cut at ", size);
      const Reading cut = readChanged(ByteView(bytes).first(size), copies);
      if (cut.isDamaged) continue;
      ++count;
      CHECK(!file.declaresItsEnd);
      for (const Bytes& picture : cut.pictures) {
        // A slice still decodes without its last byte, which may hold only the stop bit.
        const size_t spare = copies && &picture == &cut.pictures.back() ? 1 : 0;
        CHECK(std::ranges::any_of(whole.pictures, [&](const Bytes& each) {
          return each.size() - picture.size() <= spare &&
                 std::ranges::equal(picture, ByteView(each).first(picture.size()));
        }));
      }
    }
    return count;
  }

  // Holes that change no picture are not counted.
  int unnoticedHoles(const SweptFile& file, const Reading& whole, bool copies, Hole kind) {
    const Bytes bytes = read(file.name);
    int count = 0;
    for (int round = 0; round < rounds; ++round) {
      const size_t size = round % 2 == 0 ? 512 + random() % 4096 : 188 * (3 + random() % 12);
      size_t start = bytes.size() / 8 + random() % (bytes.size() * 6 / 8);
      if (round % 2 == 1) start -= start % 188;
      const Reading holed = readChanged(withHole(bytes, start, size, kind), copies);
      count += !holed.isDamaged && holed.pictures != whole.pictures ? 1 : 0;
    }
    return count;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Sweep,
                  "cuts and holes are noticed in each container" * doctest::test_suite("media/sweep")) {
  for (const SweptFile& file : kSweptFiles) {
    make(fmt::format("{} {}", file.options, file.name));
    for (const bool copies : {false, true}) {
      if (copies && !file.isH264) continue;
      INFO(std::string(file.name), " copied: ", copies);
      const Reading whole = readAsPackDoes(path(file.name), copies);
      REQUIRE(!whole.isDamaged);
      REQUIRE(whole.pictures.size() == 75);
      const int cuts = unnoticedCuts(file, whole, copies);
      const int blank = unnoticedHoles(file, whole, copies, Hole::Blank);
      const int removed = unnoticedHoles(file, whole, copies, Hole::Removed);
      const int noise = unnoticedHoles(file, whole, copies, Hole::Noise);
      fmt::print("{:14} {:4}: of {} each, unnoticed: {} cuts; {} blank, {} removed and {} noisy holes\n",
                 file.name, copies ? "copy" : "jpeg", rounds, cuts, blank, removed, noise);
      // A copy's slices are not decoded, so it misses more of the noise that stays within one.
      const int percent = (copies ? 2 : 1) * file.maxUnnoticed;
      CHECK(blank + removed + noise <= static_cast<int>(divideUp(uint64_t{3} * rounds * percent, 100)));
    }
  }
}

}  // namespace pxc::test
