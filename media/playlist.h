// Playlists name other files, which may be anyone's. This code confines a playlist to its own folder or
// origin.
#pragma once

#include <filesystem>
#include <set>

#include "media/damage.h"
#include "media/http.h"

namespace pxc::media {

// Returns whether a path, or a URL's path, ends in one of the comma-separated extensions.
bool hasExtension(const Location& location, const char* extensions);

constexpr const char* kHlsExtensions = "m3u8,m3u";
constexpr const char* kConcatExtensions = "ffconcat,ffcat,concat";

// A local playlist's folder, with the folders below it.
class PlaylistFolder {
 public:
  explicit PlaylistFolder(const Location& playlist);

  // Returns the file's canonical path. Throws unless it is a regular file in the folder.
  std::filesystem::path find(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

// Opens an HLS playlist and all that it names. The demuxer skips what it cannot read, so the first failure
// becomes the playlist's own error, and nothing is read after it. With `onDamage`, which must not throw, a
// part that is only missing or damaged is reported there instead, and the reading goes on.
class HlsOpener : public NonCopyable {
 public:
  HlsOpener(const Location& location, AVIOInterruptCB interrupt, DamageHandler onDamage);

  AVIOContext* playlist() const { return playlist_.get(); }
  // Returns the URL against which the demuxer must resolve names.
  const std::string& baseUrl() const { return baseUrl_; }
  // Implements AVFormatContext's io_open. Close the result with closeIo.
  int open(AVIOContext** io, const char* url, const AVDictionary* options) noexcept;

 private:
  class Part;

  std::unique_ptr<ByteStream> openBytes(const std::string& url, uint64_t start, uint64_t end) const;
  Io openPart(std::string url, const AVDictionary* options);
  // Runs the action unless an earlier part has failed, and names the part in any error. Returns false if the
  // part is lost.
  bool guard(const std::string& name, const std::function<void()>& action);
  bool isKey(const std::string& url) const;

  AVIOInterruptCB interrupt_;
  DamageHandler onDamage_;
  bool hasStalled_ = false;
  std::set<std::string> keyUris_;
  std::optional<PlaylistFolder> folder_;
  std::optional<HttpClient> client_;
  std::string baseUrl_;
  Io playlist_;
};

// Acts as openInput does with no format. `onDamage` is passed to any HlsOpener.
Input openSource(const Location& location, AVIOContext* io, AVIOInterruptCB interrupt,
                 DamageHandler onDamage);

using FileCheck = std::function<void(const Location&)>;

// Rewrites the script with a checked, absolute path for each file, since the demuxer opens those itself.
// `checkFile` may throw to refuse a file even though it is in the folder.
Bytes confinedConcatScript(const Location& location, AVIOContext& script, const FileCheck& checkFile);

}  // namespace pxc::media
