// A sandbox in which to make streams as their publishers do, and to compare what comes out of them.
#pragma once

#include "tests/support/sandbox.h"
#include "tests/support/web_server.h"

namespace pxc::test {

// "encrypted" has the files of tests/data/encrypted, and "keys" has their key and the sandbox's two.
struct Streams : Sandbox {
  static constexpr std::string_view kOtherKeyId = "ffeeddccbbaa99887766554433221100";
  static constexpr std::string_view kOtherKey = "c4d1907e52ab386f1d08e9b7a3654c2f";

  Streams();

  // Makes noisy video at 10 pictures a second, with a key frame every half second.
  void encode(const std::string& name, Size size, double seconds,
              const std::string& options = "-c:v libx264") const;
  void encodeTone(const std::string& name, double seconds, const std::string& options = "") const;
  // Runs Shaka Packager, with segments of half a second. A stream with drm_label=OTHER gets the other key.
  void package(const std::string& arguments) const;
  // Makes "ladder/stream.mpd" and "ladder/master.m3u8", from "high.mp4", "low.mp4" and "tone.mp4". The
  // qualities take about 600 and 60 kbit/s.
  void makeLadder(double seconds, const std::string& codec = "-c:v libx264") const;

  // These return a line for each picture that FFmpeg decodes, and for each packet that it reads.
  std::string picturesOf(const std::string& file) const;
  std::string packetsOf(const std::string& file, const std::string& streams) const;
  // Returns the milliseconds from the first picture to each.
  std::vector<int64_t> timesOf(const std::string& file) const;
};

// Sends the file at about that many bytes a second.
void serveSlowly(const Exchange& exchange, ByteView file, size_t rate);

// nginx, serving a sandbox. While the file "slow" exists it sends 12 kB a second, and while "down" does, it
// drops each connection.
class StreamServer {
 public:
  explicit StreamServer(const Sandbox& sandbox);
  std::string url(const std::string& path) const {
    return fmt::format("http://127.0.0.1:{}/{}", port_, path);
  }
  // Breaks every connection, even in the middle of a segment.
  void killWorker() const;

 private:
  int port_;
  std::unique_ptr<Process> master_;
};

}  // namespace pxc::test
