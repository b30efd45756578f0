// Fetches what a manifest names. A manifest may be anyone's, so a local one reaches only files in its own
// folder, and a remote one only web servers.
#pragma once

#include "media/manifest/presentation.h"
#include "media/playlist.h"

namespace pxc::media {

constexpr uint64_t kMaxSegmentSize = 256 * kMiB;

// The manifest has named something that it may not, which is no damage to retry or to skip.
struct Forbidden : Error {
  explicit Forbidden(const std::string& reason) : Error(PXC_ERROR_FORMAT, reason) {}
};

// Only one thread at a time may use it.
class Fetcher : public ResourceReader {
 public:
  struct Progress {
    uint64_t received = 0;
    std::optional<uint64_t> size{};
    std::chrono::steady_clock::time_point start{};

    double seconds() const {
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
  };

  explicit Fetcher(const Location& manifest);

  const std::string& manifestUrl() const { return manifestUrl_; }
  bool isLocal() const { return folder_.has_value(); }
  // Returns a name for messages, with no password or query.
  std::string nameOf(const std::string& url) const;
  // Describes the latest attempt.
  const Progress& progress() const { return progress_; }

  // These make one attempt, and name the resource in their errors.
  Bytes read(const Resource& resource, uint64_t maxSize);
  Bytes readUpTo(const Resource& resource) override;
  Document readManifest(const std::string& url) override;
  int64_t now() const override;

  // Repeats an action that fails: for a while if the server seems to be down, and otherwise a few times.
  void retry(const std::function<void()>& action);

  // Once this returns true, a wait throws Interrupted.
  std::function<bool()> isCancelled;
  // It is told of each local file before that is read, and may throw.
  std::function<void(const std::string& path)> onLocalFile;

 private:
  std::unique_ptr<ByteStream> open(const Resource& resource, bool isManifest);
  Document fetch(const Resource& resource, uint64_t maxSize, bool isManifest);
  void pause(std::chrono::milliseconds time) const;

  std::string manifestUrl_;
  NoticeHandler onNotice_;
  std::optional<PlaylistFolder> folder_;
  std::optional<HttpClient> client_;
  Progress progress_;
  int64_t clockError_ = 0;  // in microseconds
};

}  // namespace pxc::media
