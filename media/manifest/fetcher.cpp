#include "media/manifest/fetcher.h"

#include <thread>

#include "media/url.h"

namespace pxc::media {
namespace {

using namespace std::chrono_literals;

// A request that hangs is soon made again, since the player's buffer is draining.
constexpr HttpTimeouts kSegmentTimeouts = {.notice = 3s, .reconnect = 4s, .giveUp = 8s};
constexpr auto kPatience = 25s;
constexpr auto kMaxRetryWait = 2000ms;
constexpr int kMaxQuickAttempts = 3;
// HTTP's dates are in whole seconds, so only a clock that is further off than this is corrected.
constexpr int64_t kMaxClockError = 2000000;

int64_t localTime() {
  return std::chrono::duration_cast<std::chrono::microseconds>(
             std::chrono::system_clock::now().time_since_epoch())
      .count();
}

bool isFinal(const Error& error) {
  return dynamic_cast<const Interrupted*>(&error) != nullptr ||
         dynamic_cast<const Forbidden*>(&error) != nullptr || error.status() == PXC_ERROR_LIMIT ||
         error.status() == PXC_ERROR_UNSUPPORTED;
}

// Throws the current exception again, with the name in front.
[[noreturn]] void rethrowNamed(const std::string& name) {
  const auto named = [&](const Error& error) { return fmt::format("{}: {}", name, error.what()); };
  try {
    throw;
  } catch (const Interrupted&) {
    throw;
  } catch (const Refused& error) {
    throw Refused(named(error));
  } catch (const Unavailable& error) {
    throw Unavailable(named(error));
  } catch (const Forbidden& error) {
    throw Forbidden(named(error));
  } catch (const Error& error) {
    throw Error(error.status(), named(error));
  }
}

}  // namespace

Fetcher::Fetcher(const Location& manifest) : onNotice_(manifest.onNotice) {
  if (manifest.isNetwork) {
    const auto interrupt = [](void* self) {
      const std::function<bool()>& test = static_cast<Fetcher*>(self)->isCancelled;
      return test && test() ? 1 : 0;
    };
    client_.emplace(AVIOInterruptCB{interrupt, this}, onNotice_, kSegmentTimeouts);
    manifestUrl_ = Url(manifest.url).text();
    return;
  }
  // The user named the manifest, so it may be a link to another folder.
  std::error_code error;
  const std::filesystem::path path = std::filesystem::canonical(manifest.name, error);
  if (error) fail(PXC_ERROR_IO, "{}", error.message());
  folder_.emplace(Location(path));
  manifestUrl_ = Url::ofFile(path).text();
}

std::string Fetcher::nameOf(const std::string& url) const {
  if (const Location location(url); location.isNetwork) return location.name;
  if (!folder_ || !url.starts_with("file:")) return "a " + url.substr(0, url.find(':')) + " URL";
  return std::filesystem::path(Url(url).decodedPath())
      .lexically_proximate(std::filesystem::path(Url(manifestUrl_).decodedPath()).parent_path());
}

std::unique_ptr<ByteStream> Fetcher::open(const Resource& resource, bool isManifest) {
  const Url url(resource.url);
  if (client_) {
    const bool isSecure = manifestUrl_.starts_with("https:");
    if (url.scheme() != "https" && (isSecure || url.scheme() != "http"))
      throw Forbidden(isSecure ? "a manifest from https may name only https URLs"
                               : "a manifest from a server may name only http and https URLs");
    return client_->get({resource.url, "", resource.start, resource.end, isManifest});
  }
  if (url.scheme() != "file") throw Forbidden("a local manifest may name only files in its own folder");
  std::filesystem::path path;
  try {
    path = folder_->find(url.decodedPath());
  } catch (const Unavailable& error) {
    throw Refused(error.what());
  } catch (const Error& error) {
    throw Forbidden(error.what());
  }
  if (onLocalFile) onLocalFile(path);
  std::unique_ptr<ByteStream> stream = openLocalStream(Location(path).url, {});
  stream->seek(std::min(resource.start, stream->size().value_or(0)));
  return stream;
}

Fetcher::Document Fetcher::fetch(const Resource& resource, uint64_t maxSize, bool isManifest) {
  progress_ = {.start = std::chrono::steady_clock::now()};
  if (resource.start >= resource.end || resource.start > INT64_MAX)
    fail(PXC_ERROR_FORMAT, "its byte range is empty");
  const std::unique_ptr<ByteStream> stream = open(resource, isManifest);
  if (const std::optional<int64_t> seconds = stream->serverTime(); seconds && isManifest) {
    const int64_t error = *seconds * 1000000 + 500000 - localTime();
    clockError_ = std::abs(error) > kMaxClockError ? error : 0;
  }
  const uint64_t end = std::min(resource.end, stream->size().value_or(UINT64_MAX));
  if (end != UINT64_MAX) progress_.size = end - std::min(end, resource.start);
  const uint64_t wanted = progress_.size.value_or(maxSize + 1);
  Bytes bytes;
  bytes.reserve(std::min(progress_.size.value_or(0), maxSize));
  for (size_t count = 1; count > 0 && progress_.received < wanted && progress_.size.value_or(0) <= maxSize;
       progress_.received += count) {
    bytes.resize(std::min(progress_.received + 256 * kKiB, wanted));
    count = stream->read(MutableBytes(bytes).subspan(progress_.received));
  }
  if (std::max(progress_.received, progress_.size.value_or(0)) > maxSize)
    fail(PXC_ERROR_LIMIT, "it is past the limit of {} MiB", maxSize / kMiB);
  bytes.resize(progress_.received);
  return {std::move(bytes), client_ ? stream->finalUrl() : resource.url};
}

Bytes Fetcher::read(const Resource& resource, uint64_t maxSize) try {
  Bytes bytes = fetch(resource, maxSize, false).bytes;
  if (resource.end != UINT64_MAX && bytes.size() < resource.end - resource.start)
    fail(PXC_ERROR_TRUNCATED, "it ends before its byte range does");
  return bytes;
} catch (const Error&) {
  rethrowNamed(nameOf(resource.url));
}

Bytes Fetcher::readUpTo(const Resource& resource) try {
  return fetch(resource, kMaxManifestSize, false).bytes;
} catch (const Error&) {
  rethrowNamed(nameOf(resource.url));
}

Fetcher::Document Fetcher::readManifest(const std::string& url) try {
  return fetch({url}, kMaxManifestSize, true);
} catch (const Error&) {
  if (url == manifestUrl_) throw;
  rethrowNamed(nameOf(url));
}

int64_t Fetcher::now() const { return localTime() + clockError_; }

void Fetcher::pause(std::chrono::milliseconds time) const {
  for (auto left = time; left > 0ms; left -= 10ms) {
    if (isCancelled && isCancelled()) throw Interrupted();
    std::this_thread::sleep_for(10ms);
  }
}

void Fetcher::retry(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  auto wait = 50ms;
  for (int quickAttempts = 0;; wait = std::min(2 * wait, kMaxRetryWait)) {
    try {
      return action();
    } catch (const Refused&) {
      if (++quickAttempts == kMaxQuickAttempts || isLocal()) throw;
    } catch (const Unavailable& error) {
      if (std::chrono::steady_clock::now() - start > kPatience) throw Stalled(error.what());
      if (wait < kMaxRetryWait && 2 * wait >= kMaxRetryWait && onNotice_)
        onNotice_(fmt::format("still trying {}", error.what()));
    } catch (const Error& error) {
      if (++quickAttempts == kMaxQuickAttempts || isFinal(error)) throw;
    }
    pause(wait);
  }
}

}  // namespace pxc::media
