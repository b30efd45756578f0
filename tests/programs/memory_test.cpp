// The central promise: what is, and is not, in a player's host memory. And how much of it there is.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <set>

#include "core/file.h"
#include "core/kernel/tables.h"
#include "tests/programs/host_opening.h"
#include "tests/programs/sandbox.h"

namespace pxc::test {
namespace {

using Findings = std::set<std::string>;

class Needles {
 public:
  // Also with each word's bytes reversed, as code that works in big-endian words would hold it.
  void addKey(const char* kind, ByteView key) {
    Bytes part(key.begin(), key.begin() + std::min<ptrdiff_t>(std::ssize(key), 16));
    add(kind, part);
    for (auto word = part.begin(); word != part.end(); word += 4) std::reverse(word, word + 4);
    add(kind, part);
  }

  void add(const char* kind, ByteView bytes) {
    // A flat run of pixels could be anything's.
    if (std::set(bytes.begin(), bytes.end()).size() < 8) return;
    byStart_[bytes[0] << 8 | bytes[1]].push_back({kind, {bytes.begin(), bytes.end()}});
  }

  void search(ByteView memory, Findings& findings) const {
    for (size_t at = 0; at + 1 < memory.size(); ++at) {
      for (const auto& [kind, bytes] : byStart_[memory[at] << 8 | memory[at + 1]]) {
        if (bytes.size() <= memory.size() - at && std::memcmp(&memory[at], bytes.data(), bytes.size()) == 0)
          findings.insert(kind);
      }
    }
  }

 private:
  std::vector<std::vector<std::pair<const char*, Bytes>>> byStart_{65536};
};

void addRoundKeys(Needles& needles, Bytes key) {
  constexpr kernel::Tables kTables = kernel::makeTables();
  for (uint32_t round = 1, constant = 1; round <= 10;
       ++round, constant = kernel::definitions::timesTwo(constant)) {
    for (size_t i = 0; i < 4; ++i)
      key[i] ^= static_cast<uint8_t>(kTables.aes[key[12 + (i + 1) % 4]] >> 8 ^ (i == 0 ? constant : 0));
    for (size_t i = 4; i < 16; ++i) key[i] ^= key[i - 4];
    needles.addKey("round key", key);
  }
}

void addPixels(Needles& needles, const reference::Rgb& picture) {
  for (size_t y = 0; y < picture.size.height; y += 37) {
    const uint8_t* pixel =
        &picture.pixels[3 * (y * picture.size.width + y * 16 % (picture.size.width - 16) / 16 * 16)];
    std::array<Bytes, 3> forms;
    for (int x = 0; x < 12; ++x, pixel += 3) {
      append(forms[0], {pixel, 3});
      append(forms[1], Bytes{pixel[0], pixel[1], pixel[2], 255});
      append(forms[2], Bytes{pixel[2], pixel[1], pixel[0], 255});
    }
    for (const Bytes& form : forms) needles.add("pixel row", form);
  }
}

Needles needlesFor(const HostOpening& opening) {
  Needles needles;
  needles.addKey("user key", hex(Sandbox::kKey));
  needles.add("user key", viewOf(Sandbox::kKey).first(16));
  needles.add("user key", viewOf(Sandbox::kKey).last(16));
  for (const Bytes& key : {opening.baseKey, opening.trackKey, opening.trackSalt})
    needles.addKey("derived key", key);
  Bytes hashKey(16);
  reference::Encryptor("aes-128-ctr", opening.trackKey, Bytes(16)).update(hashKey);
  needles.addKey("derived key", hashKey);
  addRoundKeys(needles, opening.trackKey);
  // Past the standard tables, which are in libjpeg too.
  for (size_t at = 1000; at + 24 < opening.jpeg.size(); at += 2000)
    needles.add("jpeg data", ByteView(opening.jpeg).subspan(at, 24));
  addPixels(needles, opening.picture);
  return needles;
}

// Every mapping that the process can read, whether or not a core dump would hold it.
Findings scan(pid_t process, const Needles& needles) {
  constexpr uint64_t kOverlap = 64;
  const File memory = File::open(fmt::format("/proc/{}/mem", process), O_RDONLY, "the player's memory");
  std::ifstream maps(fmt::format("/proc/{}/maps", process));
  Findings findings;
  uint64_t scanned = 0;
  uint64_t closed = 0;
  Bytes chunk(4 * kMiB + kOverlap);
  for (std::string line; std::getline(maps, line);) {
    if (line[line.find(' ') + 1] != 'r') continue;
    const uint64_t end = std::stoull(line.substr(line.find('-') + 1), nullptr, 16);
    for (uint64_t at = std::stoull(line, nullptr, 16); at < end; at += chunk.size() - kOverlap) {
      const uint64_t wanted = std::min<uint64_t>(chunk.size(), end - at);
      const uint64_t size =
          std::max<ssize_t>(pread(memory.descriptor(), chunk.data(), wanted, static_cast<off_t>(at)), 0);
      needles.search(ByteView(chunk).first(size), findings);
      scanned += size;
      closed += wanted - size;
    }
  }
  fmt::print("scanned {} MiB; {} MiB of device mappings cannot be read from outside\n", scanned / kMiB,
             closed / kMiB);
  return findings;
}

struct Scanning : Sandbox {
  Scanning() {
    writeFootage("footage.y4m", {1280, 720}, 3);
    must("pixelcrypt pack footage.y4m -o sealed --key key");
  }

  std::string findingsIn(const std::string& player) const {
    const auto process = start("exec " + player);
    REQUIRE_MESSAGE(eventually([&] { return process->output().find("paused") != std::string::npos; }),
                    process->output());
    return fmt::format(
        "{}", fmt::join(scan(process->id(), needlesFor(HostOpening(path("sealed"), hex(kKey)))), ", "));
  }
};

// Watched from outside, since the figure that wait gives includes what the parent had.
uint64_t peakMemory(const Sandbox& sandbox, const std::string& arguments) {
  const auto process = sandbox.start("exec pixelcrypt " + arguments);
  uint64_t peak = 0;
  for (bool running = true; running; usleep(2000)) {
    std::ifstream status(fmt::format("/proc/{}/status", process->id()));
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("State:\tZ")) running = false;
      if (line.starts_with("VmRSS:") || line.starts_with("VmHWM:"))
        peak = std::max<uint64_t>(peak, std::stoull(line.substr(6)) * kKiB);
    }
  }
  const Outcome outcome = process->wait();
  REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
  REQUIRE(peak > 0);
  return peak;
}

constexpr const char* kPausedPlayer = "pixelcrypt play sealed --key key --headless --paused";

}  // namespace

TEST_CASE_FIXTURE(Scanning, "a player that decrypts on the processor has it all in memory" *
                                doctest::test_suite("scan-control")) {
  CHECK(findingsIn("host-player sealed key") == "derived key, jpeg data, pixel row, round key, user key");
}

TEST_CASE_FIXTURE(Scanning, "on a discrete GPU, the player has none of it" * doctest::test_suite("scan")) {
  if (!onDiscreteGpu()) skipSuite("there is no discrete GPU");
  CHECK(findingsIn(kPausedPlayer) == "");
}

// There the device's memory is the process's, so the scan sees the forms in which the shaders hold things.
TEST_CASE_FIXTURE(Scanning,
                  "on a software GPU, only the user's key is gone" * doctest::test_suite("scan-software")) {
  if (onDiscreteGpu() || !must("pixelcrypt devices").says("(software), chosen"))
    skipSuite("the GPU is not software");
  CHECK(findingsIn(kPausedPlayer) == "derived key, jpeg data, pixel row, round key");
}

TEST_CASE_FIXTURE(Sandbox, "memory does not grow with the input" * doctest::test_suite("memory-use")) {
  const bool real = onDiscreteGpu();
  writeFootage("footage.y4m", real ? Size{1920, 1080} : Size{320, 180}, 100);
  const auto peaksFor = [&](int times) {
    const std::string footage =
        fmt::format("cat footage.y4m; for ((i = 1; i < {}; ++i)); do tail -n +2 footage.y4m; done",
                    (real ? 1 : 3) * times);
    return std::array{peakMemory(*this, fmt::format("pack - -o sealed --key key --force < <({})", footage)),
                      peakMemory(*this, "play sealed --key key --headless"),
                      peakMemory(*this, fmt::format("cipher encrypt --cipher aes-128-gcm --key key --iv 00 - "
                                                    "/dev/null < <(head -c {}M /dev/zero)",
                                                    (real ? 400 : 16) * times))};
  };
  peaksFor(1);  // compiling the shaders takes memory once
  const std::array peaks = {peaksFor(1), peaksFor(10)};
  for (size_t i = 0; i < 3; ++i) {
    fmt::print("{}: {} MB, and {} MB for ten times as much\n", std::array{"pack", "play", "cipher"}[i],
               peaks[0][i] / 1000000, peaks[1][i] / 1000000);
    // A short video may end before the player has filled its 32 MiB of read-ahead.
    CHECK(peaks[1][i] < peaks[0][i] + (i == 1 && real ? 40 : 8) * kMiB);
    CHECK(peaks[1][i] < 500000000);
  }
}

}  // namespace pxc::test
