// A URL as libcurl reads it, so that what is checked is what is fetched.
#pragma once

#include <curl/urlapi.h>

#include <string>

#include "base/owned.h"

namespace pxc::media {

class Url {
 public:
  // The error does not repeat a malformed URL, since its password could be anywhere in it.
  explicit Url(const std::string& text);

  // Takes an absolute path.
  static Url ofFile(const std::string& path);

  // Resolves a redirect's target, or a link. The user and password are kept only within the same origin.
  Url resolve(const char* reference) const;
  std::string text() const { return part(CURLUPART_URL); }
  std::string scheme() const { return part(CURLUPART_SCHEME); }
  std::string decodedPath() const { return part(CURLUPART_PATH, CURLU_URLDECODE); }
  // Returns the scheme, host and port.
  std::string origin() const;

 private:
  std::string part(CURLUPart which, unsigned flags = 0) const;
  void set(CURLUPart which, const std::string& value);

  Owned<CURLU, curl_url_cleanup> url_;
};

}  // namespace pxc::media
