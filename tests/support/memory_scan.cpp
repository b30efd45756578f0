#include "tests/support/memory_scan.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "base/file.h"
#include "engine/kernels/tables.h"

namespace pxc::test {

Findings scan(pid_t process, const Needles& needles, std::string_view only) {
  constexpr uint64_t kOverlap = 64;
  const File memory(open(fmt::format("/proc/{}/mem", process).c_str(), O_RDONLY | O_CLOEXEC), "memory");
  if (memory.descriptor() < 0 && (errno == EACCES || errno == EPERM))
    skipSuite("only root, with CAP_SYS_PTRACE, can read the memory of a program that forbids core dumps");
  if (memory.descriptor() < 0) failSystem("open", "the program's memory");
  std::ifstream maps(fmt::format("/proc/{}/maps", process));
  Findings findings;
  uint64_t scanned = 0;
  uint64_t closed = 0;
  Bytes chunk(4 * kMiB + kOverlap);
  for (std::string line; std::getline(maps, line);) {
    if (line[line.find(' ') + 1] != 'r' || line.find(only) == std::string::npos) continue;
    const uint64_t end = std::stoull(line.substr(line.find('-') + 1), nullptr, 16);
    Findings here;
    for (uint64_t at = std::stoull(line, nullptr, 16); at < end; at += chunk.size() - kOverlap) {
      const uint64_t wanted = std::min<uint64_t>(chunk.size(), end - at);
      const uint64_t size =
          std::max<ssize_t>(pread(memory.descriptor(), chunk.data(), wanted, static_cast<off_t>(at)), 0);
      needles.search(ByteView(chunk).first(size), here);
      scanned += size;
      closed += wanted - size;
    }
    if (!here.empty()) fmt::print("{} in {}\n", fmt::join(here, ", "), line);
    findings.merge(here);
  }
  fmt::print("scanned {} MiB; {} MiB of device mappings cannot be read from outside\n", scanned / kMiB,
             closed / kMiB);
  // A process that has ended has no mappings, and so nothing to find.
  if (only.empty()) REQUIRE_MESSAGE(scanned > 0, "none of the program's memory could be read");
  return findings;
}

void Needles::addKey(const char* kind, ByteView key) {
  Bytes part(key.begin(), key.begin() + std::min<ptrdiff_t>(std::ssize(key), 16));
  add(kind, part);
  for (auto word = part.begin(); word != part.end(); word += 4) std::reverse(word, word + 4);
  add(kind, part);
}

void Needles::add(const char* kind, ByteView bytes) {
  // A flat run of pixels could match unrelated memory.
  if (std::set(bytes.begin(), bytes.end()).size() < 8) return;
  byStart_[bytes[0] << 8 | bytes[1]].push_back({kind, {bytes.begin(), bytes.end()}});
}

void Needles::search(ByteView memory, Findings& findings) const {
  for (size_t at = 0; at + 1 < memory.size(); ++at) {
    for (const auto& [kind, bytes] : byStart_[memory[at] << 8 | memory[at + 1]]) {
      if (bytes.size() <= memory.size() - at && std::memcmp(&memory[at], bytes.data(), bytes.size()) == 0)
        findings.insert(kind);
    }
  }
}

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

std::string scanPaused(const Sandbox& sandbox, const std::string& command, const Needles& needles) {
  const auto process = sandbox.start("exec " + command);
  REQUIRE_MESSAGE(eventually([&] { return process->output().find("paused") != std::string::npos; }),
                  process->output());
  return fmt::format("{}", fmt::join(scan(process->id(), needles), ", "));
}

}  // namespace pxc::test
