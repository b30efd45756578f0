// Reads from web servers, through libcurl. It resumes a download that breaks off, if the server gives ranges.
#pragma once

#include <chrono>

#include "media/byte_stream.h"

namespace pxc::media {

// The timeouts run only while a reader waits and no new byte comes, so neither a pause nor a slow server is a
// stall.
struct HttpTimeouts {
  std::chrono::milliseconds notice{3000};
  std::chrono::milliseconds reconnect{10000};
  std::chrono::milliseconds giveUp{25000};
};

struct HttpRequest {
  std::string url;
  std::string origin{};  // if given, neither the URL nor a redirect may leave it
  uint64_t start = 0;
  uint64_t end = UINT64_MAX;
  bool mayBeCompressed = false;  // some servers compress text unasked
};

// A client's streams share cookies and connections, so only one thread at a time may use them. They may
// outlive the client.
class HttpClient {
 public:
  explicit HttpClient(AVIOInterruptCB interrupt, NoticeHandler onNotice, HttpTimeouts timeouts = {});

  // Waits for the first byte. A redirect from https to http is refused, now or in a later request.
  std::unique_ptr<ByteStream> get(const HttpRequest& request) const;

 private:
  AVIOInterruptCB interrupt_;
  NoticeHandler onNotice_;
  HttpTimeouts timeouts_;
  std::shared_ptr<void> share_;
};

}  // namespace pxc::media
