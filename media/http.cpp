#include "media/http.h"

#include <algorithm>

#include "media/http_transfer.h"

namespace pxc::media {
namespace {

using std::chrono::milliseconds;

// An MP4 reader seeks between its tracks' chunks. For seeks this short, reading on or buffering costs less
// than a new request.
constexpr uint64_t kMaxShortSeekForward = 256 * kKiB;
constexpr uint64_t kMaxShortSeekBack = kMiB;
constexpr milliseconds kPollInterval{100};

// How long a reader has waited for a new byte.
class StallClock {
 public:
  // A long step means that this process was stopped, which is not the server's doing.
  milliseconds tick() {
    const auto now = std::chrono::steady_clock::now();
    waited_ += std::min<Duration>(now - std::exchange(latest_, now), std::chrono::seconds(2));
    return std::chrono::duration_cast<milliseconds>(waited_);
  }

 private:
  using Duration = std::chrono::steady_clock::duration;

  std::chrono::steady_clock::time_point latest_ = std::chrono::steady_clock::now();
  Duration waited_{};
};

class HttpStream : public ByteStream {
 public:
  HttpStream(const HttpRequest& request, std::shared_ptr<void> share, AVIOInterruptCB interrupt,
             NoticeHandler onNotice, HttpTimeouts timeouts)
      : transfer_(request, std::move(share)),
        name_(Location(request.url).name),
        interrupt_(interrupt),
        onNotice_(std::move(onNotice)),
        timeouts_(timeouts),
        position_(request.start),
        end_(request.end) {
    restart();
    awaitByte();
  }

  size_t read(MutableBytes to) override {
    checkInterrupt();
    if (position_ >= end_) return 0;
    if (position_ < bodyStart_ || (canSeek() && position_ > received() + kMaxShortSeekForward)) restart();
    if (!awaitByte()) return 0;
    const size_t count = std::min<uint64_t>(to.size(), std::min(received(), end_) - position_);
    std::copy_n(&transfer_.body()[position_ - bodyStart_], count, to.begin());
    position_ += count;
    return count;
  }

  std::optional<uint64_t> size() const override { return first_ ? first_->size : std::nullopt; }
  bool canSeek() const override { return first_ && first_->takesRanges; }
  void seek(uint64_t offset) override { position_ = offset; }
  std::string finalUrl() const override { return first_ ? first_->url : ""; }
  std::string mimeType() const override { return first_ ? first_->mimeType : ""; }
  std::optional<int64_t> serverTime() const override { return first_ ? first_->time : std::nullopt; }

 private:
  // The state of one wait. It is reset by each new byte.
  struct Stall {
    StallClock clock;
    bool reported = false;
    milliseconds nextRetry{0};
    milliseconds latestRequest{0};
    std::string cause;  // why the latest request failed, if one has
  };

  uint64_t received() { return accepted_ ? bodyStart_ + transfer_.body().size() : 0; }

  void checkInterrupt() const {
    if (interrupt_.callback != nullptr && interrupt_.callback(interrupt_.opaque) != 0) throw Interrupted();
  }

  void restart() {
    accepted_ = false;
    transfer_.start(position_);
  }

  // Returns false at the end of the stream.
  bool awaitByte() {
    Stall stall;
    // A server that restarts from the beginning has made no progress until it passes this offset.
    uint64_t furthest = received();
    while (position_ < end_ && position_ >= received()) {
      checkInterrupt();
      if (const std::optional<std::string> failure = checkTransfer()) stall.cause = *failure;
      if (position_ >= end_) break;
      handleStall(stall);
      forgetOldBytes();
      transfer_.advance(kPollInterval);
      if (!accepted_ && transfer_.response()) accept(*transfer_.response());
      if (received() <= furthest) continue;
      furthest = received();
      stall = {};
    }
    return position_ < end_;
  }

  bool hasFailed() const { return transfer_.result() || (transfer_.response() && !accepted_); }

  // Returns the cause if the request has ended early and a retry may succeed.
  std::optional<std::string> checkTransfer() {
    if (!hasFailed()) return std::nullopt;
    const std::optional<HttpResponse>& response = transfer_.response();
    if (accepted_ && response && transfer_.result() == CURLE_OK && !response->isPartial) {
      end_ = std::min(end_, received());
      return std::nullopt;
    }
    const bool isRefusal = response && !accepted_;
    std::string cause =
        isRefusal ? fmt::format("the server returned {}", response->status) : transfer_.describeResult();
    if (transfer_.result() == CURLE_PEER_FAILED_VERIFICATION) throw Error(PXC_ERROR_IO, cause);
    if (isRefusal && response->status < 500 && response->status != 429) throw Refused(cause);
    if (!canSeek()) throw Unavailable(cause);
    return cause;
  }

  void handleStall(Stall& stall) {
    const milliseconds waited = stall.clock.tick();
    const auto describe = [&] {
      return fmt::format("the server has stalled for {} seconds{}", waited.count() / 1000,
                         stall.cause.empty() ? "" : " (" + stall.cause + ")");
    };
    if (waited >= timeouts_.giveUp) throw Stalled(describe());
    if (onNotice_ && waited >= timeouts_.notice && !std::exchange(stall.reported, true))
      onNotice_(fmt::format("waiting for {}: {}", name_, describe()));
    // A connection can die silently, as when a laptop changes networks.
    const bool seemsDead = canSeek() && waited >= stall.latestRequest + timeouts_.reconnect;
    // A forward seek is not worth a long wait, which would add to the wait at the stalled offset.
    const bool isSlowSeek = canSeek() && accepted_ && position_ > received() &&
                            stall.latestRequest == milliseconds::zero() && waited >= timeouts_.reconnect / 10;
    if (hasFailed() ? waited < stall.nextRetry : !seemsDead && !isSlowSeek) return;
    stall.latestRequest = waited;
    stall.nextRetry = waited + timeouts_.reconnect / 10;
    restart();
  }

  void accept(const HttpResponse& response) {
    constexpr long kRangeNotSatisfiable = 416;
    if (response.status == kRangeNotSatisfiable && !size()) end_ = position_;
    if (response.status / 100 != 2) return;
    if (response.start > position_) fail(PXC_ERROR_IO, "the server sent the wrong part of the file");
    if (!first_) first_ = response;
    // Mirrors may give one file different ETags.
    if (response.size != first_->size || (response.url == first_->url && response.etag != first_->etag))
      fail(PXC_ERROR_IO, "it has changed on the server while it was being read");
    end_ = std::min(end_, response.size.value_or(UINT64_MAX));
    bodyStart_ = response.start;
    accepted_ = true;
  }

  void forgetOldBytes() {
    Bytes& body = transfer_.body();
    if (!accepted_) body.clear();
    if (body.size() < 2 * kMaxShortSeekBack) return;
    const size_t count = body.size() - kMaxShortSeekBack;
    body.erase(body.begin(), body.begin() + static_cast<ptrdiff_t>(count));
    bodyStart_ += count;
  }

  HttpTransfer transfer_;
  std::string name_;
  AVIOInterruptCB interrupt_;
  NoticeHandler onNotice_;
  HttpTimeouts timeouts_;
  std::optional<HttpResponse> first_;
  bool accepted_ = false;  // the current response carries the file
  uint64_t bodyStart_ = 0;
  uint64_t position_;
  uint64_t end_;
};

}  // namespace

HttpClient::HttpClient(AVIOInterruptCB interrupt, NoticeHandler onNotice, HttpTimeouts timeouts)
    : interrupt_(interrupt), onNotice_(std::move(onNotice)), timeouts_(timeouts) {
  static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (kStarted != CURLE_OK) fail(PXC_ERROR_IO, "libcurl cannot start: {}", curl_easy_strerror(kStarted));
  share_.reset(allocated(curl_share_init()), curl_share_cleanup);
  for (const curl_lock_data data : {CURL_LOCK_DATA_COOKIE, CURL_LOCK_DATA_DNS, CURL_LOCK_DATA_CONNECT})
    curl_share_setopt(share_.get(), CURLSHOPT_SHARE, data);
}

std::unique_ptr<ByteStream> HttpClient::get(const HttpRequest& request) const {
  return std::make_unique<HttpStream>(request, share_, interrupt_, onNotice_, timeouts_);
}

}  // namespace pxc::media
