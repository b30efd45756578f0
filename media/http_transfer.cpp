#include "media/http_transfer.h"

#include <charconv>
#include <system_error>

namespace pxc::media {
namespace {

constexpr int kMaxRedirects = 20;
// libcurl takes in a few MiB at a time at most, so only a compressed body can reach this.
constexpr size_t kMaxUnreadBody = 64 * kMiB;

std::optional<uint64_t> numberAfter(std::string_view text, std::string_view mark) {
  const size_t start = text.find_first_not_of(mark, text.find_first_of(mark));
  int64_t number = -1;
  if (start != std::string_view::npos) std::from_chars(&text[start], text.data() + text.size(), number);
  return number >= 0 ? std::optional<uint64_t>(number) : std::nullopt;
}

void checkMulti(CURLMcode result) {
  if (result != CURLM_OK) throw Error(PXC_ERROR_IO, curl_multi_strerror(result));
}

}  // namespace

template <typename Value>
void HttpTransfer::set(CURLoption option, Value value) {
  const CURLcode result = curl_easy_setopt(easy_.get(), option, value);
  if (result != CURLE_OK) fail(PXC_ERROR_IO, "libcurl cannot be set up: {}", curl_easy_strerror(result));
}

HttpTransfer::HttpTransfer(HttpRequest request, std::shared_ptr<void> share)
    : request_(std::move(request)),
      share_(std::move(share)),
      multi_(allocated(curl_multi_init())),
      easy_(allocated(curl_easy_init())),
      url_(request_.url) {
  set(CURLOPT_SHARE, share_.get());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  // With HTTP/2, a server may send many MiB ahead of the reader.
  set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  set(CURLOPT_USERAGENT, "pixelcrypt");
  set(CURLOPT_HTTPAUTH, CURLAUTH_BASIC | CURLAUTH_DIGEST);
  set(CURLOPT_COOKIEFILE, "");  // cookies are kept, in memory alone
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_QUICK_EXIT, 1L);  // giving up does not wait for a name server
  set(CURLOPT_BUFFERSIZE, long{64 * kKiB});
  set(CURLOPT_WRITEFUNCTION, receive);
  set(CURLOPT_WRITEDATA, this);
  if (request_.mayBeCompressed) set(CURLOPT_ACCEPT_ENCODING, "identity");
  if (const char* authorities = secure_getenv("SSL_CERT_FILE")) {
    set(CURLOPT_CAINFO, authorities);
    curl_easy_setopt(easy_.get(), CURLOPT_CAPATH, nullptr);  // not every TLS library has one to clear
  }
}

size_t HttpTransfer::receive(const char* bytes, size_t /*size*/, size_t count, void* self) {
  Bytes& body = static_cast<HttpTransfer*>(self)->body_;
  const size_t had = body.size();
  if (had < kMaxUnreadBody) bestEffort([&] { append(body, viewOf(bytes, count)); });
  return body.size() - had;
}

void HttpTransfer::start(uint64_t offset) {
  checkMulti(curl_multi_remove_handle(multi_.get(), easy_.get()));
  const std::string last = request_.end != UINT64_MAX ? std::to_string(request_.end - 1) : "";
  set(CURLOPT_RANGE, fmt::format("{}-{}", offset, last).c_str());
  redirects_ = 0;
  // Start from the original URL, since an earlier redirect's target may be a signed URL that has expired.
  send(Url(request_.url));
}

void HttpTransfer::send(Url url) {
  if (!request_.origin.empty() && url.origin() != request_.origin) {
    fail(PXC_ERROR_IO, "it {} outside the playlist's origin, {}", redirects_ > 0 ? "is redirected" : "is",
         request_.origin);
  }
  checkMulti(curl_multi_remove_handle(multi_.get(), easy_.get()));
  url_ = std::move(url);
  response_.reset();
  result_.reset();
  body_.clear();
  set(CURLOPT_URL, url_.text().c_str());
  checkMulti(curl_multi_add_handle(multi_.get(), easy_.get()));
}

void HttpTransfer::follow(const char* location) {
  if (++redirects_ > kMaxRedirects) fail(PXC_ERROR_IO, "it is redirected more than {} times", kMaxRedirects);
  Url target = url_.resolve(location);
  if (target.scheme() != "https" && (target.scheme() != "http" || url_.scheme() == "https"))
    fail(PXC_ERROR_IO, "a redirect from {} to {} is refused", url_.scheme(), target.scheme());
  send(std::move(target));
}

void HttpTransfer::perform() {
  int count = 0;
  checkMulti(curl_multi_perform(multi_.get(), &count));
  if (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) result_ = message->data.result;
}

void HttpTransfer::advance(std::chrono::milliseconds wait) {
  checkMulti(curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(wait.count()), nullptr));
  perform();
  if (response_ || (body_.empty() && result_ != CURLE_OK)) return;
  long status = 0;
  curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
  if (const char* location = header("Location"); location != nullptr && status / 100 == 3)
    return follow(location);
  response_ = readResponse(status);
}

// The result stays valid until the next call.
const char* HttpTransfer::header(const char* name) const {
  curl_header* found = nullptr;
  return curl_easy_header(easy_.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value
                                                                                       : nullptr;
}

HttpResponse HttpTransfer::readResponse(long status) const {
  const auto text = [this](const char* name) {
    const char* value = header(name);
    return std::string(value != nullptr ? value : "");
  };
  HttpResponse response{.status = status,
                        .start = 0,
                        .size = std::nullopt,
                        .isPartial = false,
                        .takesRanges = false,
                        .url = url_.text(),
                        .etag = text("ETag"),
                        .mimeType = text("Content-Type")};
  // A cache repeats the origin's date, and says how old that is.
  if (const time_t date = curl_getdate(text("Date").c_str(), nullptr); date > 0)
    response.time = date + std::min<uint64_t>(numberAfter(" " + text("Age"), " ").value_or(0), UINT32_MAX);
  // The headers count the compressed bytes.
  if (request_.mayBeCompressed && !text("Content-Encoding").empty()) return response;
  if (status == 206) {
    const std::string range = text("Content-Range");
    const std::optional<uint64_t> start = numberAfter(range, " =");
    if (!start) fail(PXC_ERROR_IO, "the server sent partial content without a valid Content-Range");
    response.start = *start;
    response.size = numberAfter(range, "/");
    response.isPartial = response.takesRanges = true;
    return response;
  }
  curl_off_t length = -1;
  curl_easy_getinfo(easy_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
  if (length >= 0) response.size = length;
  response.takesRanges = text("Accept-Ranges") == "bytes";
  return response;
}

// libcurl's longer messages may quote a URL.
std::string HttpTransfer::describeResult() const {
  if (result_ == CURLE_PEER_FAILED_VERIFICATION)
    return "the server's certificate is not trusted, or is another server's (SSL_CERT_FILE can name its "
           "authority)";
  if (result_ == CURLE_OK || result_ == CURLE_PARTIAL_FILE) return "the server hung up before the end";
  long error = 0;
  curl_easy_getinfo(easy_.get(), CURLINFO_OS_ERRNO, &error);
  if (error != 0 && (result_ == CURLE_COULDNT_CONNECT || result_ == CURLE_RECV_ERROR))
    return std::generic_category().message(static_cast<int>(error));
  return curl_easy_strerror(result_.value_or(CURLE_OK));
}

}  // namespace pxc::media
