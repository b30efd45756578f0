// The fuzz harness for manifests and subtitles, shared by the property test and the fuzzer.
#pragma once

#include "media/manifest/presentation.h"

namespace pxc::test {

// Serves files from memory, by their URLs, and touches no disk or network.
class MemoryServer : public media::ResourceReader {
 public:
  explicit MemoryServer(std::function<ByteView(const std::string& url)> find) : find_(std::move(find)) {}

  Document readManifest(const std::string& url) override { return {readUpTo({url}), url}; }
  Bytes readUpTo(const media::Resource& resource) override;
  int64_t now() const override { return time; }

  int64_t time = 1'700'000'000'000'000;

 private:
  std::function<ByteView(const std::string&)> find_;
};

// What follows the first zero byte is served for every URL. Returns how many segments it looked at.
size_t fuzzManifest(ByteView input);
void fuzzSubtitles(ByteView input);

}  // namespace pxc::test
