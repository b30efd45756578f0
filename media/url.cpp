#include "media/url.h"

#include <algorithm>

#include "base/error.h"

namespace pxc::media {
namespace {

// People type a user name such as me@example.com as it is.
std::string withUserEscaped(std::string text) {
  const size_t start = text.find("://") + 3;
  const size_t end = text.rfind('@', text.find_first_of("/?#", start));
  if (end == std::string::npos) return text;
  for (size_t at = end; at-- > start;) {
    if (text[at] == '@') text.replace(at, 1, "%40");
  }
  return text;
}

}  // namespace

Url::Url(const std::string& text) : url_(allocated(curl_url())) { set(CURLUPART_URL, withUserEscaped(text)); }

Url Url::ofFile(const std::string& path) {
  std::string text = "file://";
  for (const unsigned char letter : path) text += letter == '/' ? "/" : fmt::format("%{:02x}", letter);
  return Url(text);
}

void Url::set(CURLUPart which, const std::string& value) {
  const unsigned flags =
      which == CURLUPART_URL ? CURLU_ALLOW_SPACE | CURLU_URLENCODE | CURLU_NON_SUPPORT_SCHEME : 0;
  const CURLUcode result = curl_url_set(url_.get(), which, value.c_str(), flags);
  if (result != CURLUE_OK) fail(PXC_ERROR_IO, "a URL is malformed: {}", curl_url_strerror(result));
}

std::string Url::part(CURLUPart which, unsigned flags) const {
  char* value = nullptr;
  if (curl_url_get(url_.get(), which, &value, flags) == CURLUE_OUT_OF_MEMORY) throw std::bad_alloc();
  const Owned<char, curl_free> owner(value);
  return value != nullptr ? value : "";
}

std::string Url::origin() const {
  std::string host = part(CURLUPART_HOST);
  std::ranges::transform(host, host.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return fmt::format("{}://{}:{}", scheme(), host, part(CURLUPART_PORT, CURLU_DEFAULT_PORT));
}

Url Url::resolve(const char* reference) const {
  Url target(text());
  target.set(CURLUPART_URL, reference);
  if (target.origin() == origin() && target.part(CURLUPART_USER).empty() && !part(CURLUPART_USER).empty()) {
    for (const CURLUPart which : {CURLUPART_USER, CURLUPART_PASSWORD}) target.set(which, part(which));
  }
  return target;
}

}  // namespace pxc::media
