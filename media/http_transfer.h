// Runs one GET at a time, with its redirects. It works only inside `advance`, so an idle reader takes no
// memory.
#pragma once

#include <curl/curl.h>

#include "media/http.h"
#include "media/url.h"

namespace pxc::media {

struct HttpResponse {
  long status;
  uint64_t start;                // the body's offset in the file
  std::optional<uint64_t> size;  // the size of the whole file
  bool isPartial;
  bool takesRanges;
  std::string url;
  std::string etag;
  std::string mimeType;
  std::optional<int64_t> time{};  // the server's clock, in seconds since 1970
};

class HttpTransfer : public NonCopyable {
 public:
  // `share` is a CURLSH.
  HttpTransfer(HttpRequest request, std::shared_ptr<void> share);
  ~HttpTransfer() override { curl_multi_remove_handle(multi_.get(), easy_.get()); }

  // Abandons any earlier request.
  void start(uint64_t offset);
  // Waits no longer than this for something to happen. Throws for a redirect that is refused.
  void advance(std::chrono::milliseconds wait);

  // The response is empty until the body starts or ends.
  const std::optional<HttpResponse>& response() const { return response_; }
  // Holds the body received so far. The caller removes what it has read.
  Bytes& body() { return body_; }
  // The result is empty until the transfer has ended.
  std::optional<CURLcode> result() const { return result_; }
  std::string describeResult() const;

 private:
  template <typename Value>
  void set(CURLoption option, Value value);
  static size_t receive(const char* bytes, size_t size, size_t count, void* self);
  void send(Url url);
  void perform();
  const char* header(const char* name) const;
  void follow(const char* location);
  HttpResponse readResponse(long status) const;

  HttpRequest request_;
  std::shared_ptr<void> share_;
  Owned<CURLM, curl_multi_cleanup> multi_;
  Owned<CURL, curl_easy_cleanup> easy_;
  Url url_;
  int redirects_ = 0;
  std::optional<HttpResponse> response_;
  Bytes body_;
  std::optional<CURLcode> result_;
};

}  // namespace pxc::media
