#include "tests/shield/holder.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <regex>

#include "base/file.h"
#include "tests/helpers/marker.h"

namespace pxc::test {
namespace {

File memoryOf(pid_t process) {
  File memory(open(fmt::format("/proc/{}/mem", process).c_str(), O_RDWR | O_CLOEXEC), "a process's memory");
  if (memory.descriptor() < 0 && (errno == EACCES || errno == EPERM))
    skipSuite("this user may not read the memory of the processes that it starts");
  REQUIRE(memory.descriptor() >= 0);
  return memory;
}

// Private mappings with no page in memory are left out, since CUDA reserves gigabytes.
std::vector<shield::Range> occupiedMappings(pid_t process) {
  std::vector<shield::Range> mappings;
  std::ifstream details(fmt::format("/proc/{}/smaps", process));
  bool isShared = false;
  for (std::string line; std::getline(details, line);) {
    const size_t space = line.find(' ');
    if (line[space - 1] != ':') {
      mappings.push_back(
          {std::stoull(line, nullptr, 16), std::stoull(line.substr(line.find('-') + 1), nullptr, 16)});
      isShared = line[space + 4] == 's';
    } else if (line.starts_with("Rss:") && std::stoull(line.substr(space)) == 0 && !isShared) {
      mappings.pop_back();
    }
  }
  return mappings;
}

std::string procFile(const std::filesystem::path& process, const char* name) {
  std::string contents;
  std::getline(std::ifstream(process / name), contents, '\1');
  return contents;
}

}  // namespace

size_t countPagesWith(pid_t process, ByteView wanted) {
  const File memory = memoryOf(process);
  std::array<uint64_t, kPageSize / sizeof(uint64_t)> words{};
  size_t read = 0;
  size_t marked = 0;
  for (const shield::Range mapping : occupiedMappings(process)) {
    for (uint64_t page = mapping.begin; page != mapping.end; page += kPageSize) {
      if (pread(memory.descriptor(), words.data(), kPageSize, static_cast<off_t>(page)) != kPageSize)
        continue;
      ++read;
      marked += memmem(words.data(), kPageSize, wanted.data(), wanted.size()) != nullptr ? 1 : 0;
    }
  }
  REQUIRE(read > 0);
  return marked;
}

size_t countMarkedPages(pid_t process) {
  const uint64_t wanted = marker();
  return countPagesWith(process, viewOf(&wanted, sizeof wanted));
}

Holder::Holder(const Sandbox& sandbox, const std::string& command)
    : process_(sandbox.start(fmt::format("PATH='{}':$PATH exec {}", testsFolder().native(), command))) {
  REQUIRE(eventually([&] { return output().ends_with('\n'); }));
  REQUIRE(output() == "paused\n");
}

std::string Holder::output() const {
  return std::regex_replace(process_->output(), std::regex(".* is thrashing .*\n"), "");
}

// The pager shares the program's memory, and so its environment, which names this sandbox's own vault socket.
pid_t Holder::pager() const {
  const std::string environment = procFile(fmt::format("/proc/{}", id()), "environ");
  for (const std::filesystem::directory_entry& process : std::filesystem::directory_iterator("/proc")) {
    if (procFile(process, "comm") == "pxc-pager\n" && procFile(process, "environ") == environment)
      return std::stoi(process.path().filename());
  }
  FAIL("the program has no pager");
  return 0;
}

std::string Holder::sendSignal(int signal, const std::function<void()>& meanwhile) const {
  const size_t before = output().size();
  REQUIRE(kill(id(), signal) == 0);
  meanwhile();
  REQUIRE(eventually([&] { return output().find('\n', before) != std::string::npos; }));
  return output().substr(before);
}

uint64_t Holder::startOf(shield::Arena arena) const {
  const uint64_t first = shield::kFirstArena + static_cast<uint64_t>(arena) * shield::kArenaSize;
  const std::vector<shield::Range> mappings = occupiedMappings(id());
  const auto mapping = std::ranges::lower_bound(mappings, first, {}, &shield::Range::begin);
  REQUIRE((mapping != mappings.end() && mapping->begin < first + shield::kArenaSize));
  return mapping->begin;
}

Bytes Holder::read(shield::Arena arena, size_t size) const {
  Bytes bytes(size);
  REQUIRE(pread(memoryOf(id()).descriptor(), bytes.data(), size, static_cast<off_t>(startOf(arena))) == size);
  return bytes;
}

void Holder::write(shield::Arena arena, ByteView bytes) const {
  REQUIRE(pwrite(memoryOf(id()).descriptor(), bytes.data(), bytes.size(),
                 static_cast<off_t>(startOf(arena))) == bytes.size());
}

}  // namespace pxc::test
