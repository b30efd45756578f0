// A sandbox that makes videos with FFmpeg, damages them, and asks FFmpeg what is in them.
#pragma once

#include <algorithm>
#include <sstream>

#include "tests/support/sandbox.h"

namespace pxc::test {

enum class Hole { Blank, Removed, Noise };

inline Bytes withHole(Bytes file, size_t start, size_t size, Hole kind) {
  const auto first = file.begin() + static_cast<ptrdiff_t>(start);
  const auto last = file.begin() + static_cast<ptrdiff_t>(std::min(start + size, file.size()));
  auto state = static_cast<uint32_t>(start);
  if (kind == Hole::Removed) file.erase(first, last);
  if (kind == Hole::Blank) std::fill(first, last, 0);
  if (kind == Hole::Noise)
    std::generate(first, last, [&] { return (state = state * 1664525 + 1013904223) >> 24; });
  return file;
}

struct Sources : Sandbox {
  // Three seconds: 75 pictures with a key frame every 10, and audio.
  static constexpr const char* kPattern =
      "-f lavfi -i testsrc2=s=96x64:d=3 -f lavfi -i sine=d=3:r=48000 -g 10";

  Sources() {
    need({"ffmpeg", "ffprobe"});
    must(fmt::format("ln -s '{}' media && ln -s '{}' awkward", absolute(dataFile("media")).native(),
                     absolute(dataFile("sources")).native()));
  }

  // `output` is FFmpeg's options and the file's name.
  void make(const std::string& output) const {
    must(fmt::format("ffmpeg -v error -y {} -threads 1 {}", kPattern, output));
  }

  std::vector<std::string> linesOf(const std::string& command) const {
    std::istringstream text(must(command).output);
    std::vector<std::string> lines;
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    return lines;
  }

  // Returns the checksum of each picture as FFmpeg decodes it, or of each packet with "-c copy".
  std::vector<std::string> checksumsOf(const std::string& file, const char* options = "-map v") const {
    return linesOf(fmt::format(
        "ffmpeg -v quiet -i {} {} -fps_mode passthrough -f framemd5 - | awk -F, '!/^#/ {{print $6}}'", file,
        options));
  }

  // `number` counts the packets of the first track.
  size_t offsetOfPacket(const std::string& name, size_t number) const {
    return std::stoul(
        linesOf("ffprobe -v quiet -select_streams 0 -show_entries packet=pos -of default=nw=1:nk=1 " + name)
            .at(number));
  }

  // Counts the messages of a sealed file's first track, except its last.
  size_t pictureCountOf(const std::string& sealed) const {
    return linesOf("ffprobe -v quiet -select_streams 0 -show_entries packet=size -of csv " + sealed).size() -
           1;
  }
};

inline bool isSubsequence(const std::vector<std::string>& part, const std::vector<std::string>& whole) {
  auto next = whole.begin();
  return std::ranges::all_of(part, [&](const std::string& each) {
    next = std::find(next, whole.end(), each);
    return next != whole.end() && (++next, true);
  });
}

}  // namespace pxc::test
