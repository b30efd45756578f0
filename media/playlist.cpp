#include "media/playlist.h"

#include <algorithm>

#include "media/hls_part.h"
#include "media/hls_streams.h"
#include "media/url.h"

extern "C" {
#include <libavutil/avstring.h>
}

namespace pxc::media {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kHlsKeySize = 16;
constexpr size_t kMaxScriptSize = 16 * kMiB;
constexpr std::string_view kFileScheme = "file:";

std::string optionIn(const AVDictionary* options, const char* name, const std::string& otherwise = "") {
  const AVDictionaryEntry* entry = av_dict_get(options, name, nullptr, 0);
  return entry != nullptr ? entry->value : otherwise;
}

// A data URL is itself a key, and any other may hold a password.
std::string nameOfPart(const std::string& url) {
  if (url.starts_with(kFileScheme)) return url.substr(kFileScheme.size());
  const Location location(url);
  return location.isNetwork ? location.name : "a " + url.substr(0, url.find(':')) + " URL";
}

std::string takeToken(const char*& text) {
  const Owned<char, av_free> token(allocated(av_get_token(&text, " \t")));
  return token.get();
}

std::string quotedForScript(const std::string& text) {
  if (text.find_first_of("\r\n") != std::string::npos) fail(PXC_ERROR_IO, "its path has a line break");
  std::string result = "'";
  for (const char letter : text) result += letter == '\'' ? "'\\''" : std::string(1, letter);
  return result + "'";
}

std::string confinedLine(const std::string& line, const PlaylistFolder& folder, const FileCheck& checkFile) {
  const char* rest = line.c_str();
  const std::string directive = takeToken(rest);
  // An option could enable a demuxer's access to other files.
  if (directive == "option") fail(PXC_ERROR_IO, "the 'option' directive is not allowed");
  if (directive != "file") return line;
  const std::string name = takeToken(rest);
  if (name.find("://") != std::string::npos)
    fail(PXC_ERROR_IO, "it names a URL, which is outside its folder");
  try {
    const fs::path path = folder.find(name);
    if (hasExtension(Location(path), kHlsExtensions) || hasExtension(Location(path), kConcatExtensions))
      fail(PXC_ERROR_IO, "a script cannot name a playlist");
    checkFile(Location(path));
    // An image's name may look like the pattern of a sequence.
    return fmt::format("file {}\noption pattern_type none", quotedForScript(Location(path).url));
  } catch (const Error& error) {
    fail(error.status(), "{}: {}", name, error.what());
  }
}

}  // namespace

bool hasExtension(const Location& location, const char* extensions) {
  const bool isHostAlone = location.isNetwork && std::ranges::count(location.name, '/') < 3;
  return !isHostAlone && av_match_ext(location.name.c_str(), extensions) != 0;
}

PlaylistFolder::PlaylistFolder(const Location& playlist)
    : path_(fs::canonical(fs::absolute(playlist.name).parent_path())) {}

fs::path PlaylistFolder::find(const std::string& name) const {
  const auto requireInside = [this](const fs::path& path) {
    if (std::ranges::mismatch(path_, path).in1 != path_.end())
      fail(PXC_ERROR_IO, "it is outside the playlist's folder");
  };
  std::error_code error;
  fs::path path = fs::canonical(path_ / name, error);
  requireInside(error ? (path_ / name).lexically_normal() : path);
  if (error) throw Unavailable(error.message());
  if (!fs::is_regular_file(path, error)) fail(PXC_ERROR_IO, "it is not a regular file");
  return path;
}

class HlsOpener::Part : public ByteStream {
 public:
  Part(HlsOpener& opener, std::string name, std::unique_ptr<ByteStream> stream)
      : opener_(opener), name_(std::move(name)), stream_(std::move(stream)) {}

  size_t read(MutableBytes to) override {
    size_t count = 0;
    isLost_ = isLost_ || !opener_.guard(name_, [&] { count = stream_->read(to); });
    return count;
  }
  std::optional<uint64_t> size() const override { return stream_->size(); }
  std::string finalUrl() const override { return stream_->finalUrl(); }

 private:
  HlsOpener& opener_;
  std::string name_;
  std::unique_ptr<ByteStream> stream_;
  bool isLost_ = false;
};

HlsOpener::HlsOpener(const Location& location, AVIOInterruptCB interrupt, DamageHandler onDamage)
    : interrupt_(interrupt), onDamage_(std::move(onDamage)) {
  std::unique_ptr<ByteStream> stream;
  if (location.isNetwork) {
    stream =
        client_.emplace(interrupt, location.onNotice).get({.url = location.url, .mayBeCompressed = true});
    baseUrl_ = stream->finalUrl();
  } else {
    stream = openLocalStream(location.url, interrupt);
    folder_.emplace(location);
    // The demuxer would take a ? or # in the folder's name for a part of a URL.
    baseUrl_ = std::string(kFileScheme) + fs::path(location.name).filename().native();
  }
  playlist_ = ioFor(checkedPlaylist(std::move(stream), true, keyUris_));
}

bool HlsOpener::guard(const std::string& name, const std::function<void()>& action) {
  if (playlist_->error < 0) throw Error(PXC_ERROR_IO, errorText(playlist_->error));
  if (hasStalled_) return false;
  try {
    action();
    return true;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    const std::string cause = fmt::format("{}: {}", name, error.what());
    if (!onDamage_ || dynamic_cast<const Unavailable*>(&error) == nullptr) {
      playlist_->error = errorCodeFor(cause);
      throw;
    }
    hasStalled_ = dynamic_cast<const Stalled*>(&error) != nullptr;
    onDamage_({hasStalled_ ? Damage::Kind::CutOff : Damage::Kind::Corrupt, cause});
    return false;
  }
}

// The demuxer asks for a key as for a segment, by the URL to which it has resolved the URI.
bool HlsOpener::isKey(const std::string& url) const {
  return std::ranges::any_of(keyUris_, [&](const std::string& uri) {
    const size_t dots = uri.rfind("./");
    return url.ends_with(dots == std::string::npos ? uri : uri.substr(dots + 2));
  });
}

std::unique_ptr<ByteStream> HlsOpener::openBytes(const std::string& url, uint64_t start, uint64_t end) const {
  if (url.starts_with("data:")) return openLocalStream(url, interrupt_);
  std::unique_ptr<ByteStream> stream;
  if (client_ && Location(url).isNetwork) {
    const Url base(baseUrl_);
    stream = client_->get({base.resolve(url.c_str()).text(), base.origin(), start, end,
                           hasExtension(Location(url), kHlsExtensions)});
  } else if (folder_ && url.starts_with(kFileScheme)) {
    stream = openLocalStream(Location(folder_->find(url.substr(kFileScheme.size()))).url, interrupt_);
    // The demuxer asks for a key with its segment's range.
    if (stream->size() == kHlsKeySize) return stream;
    stream->seek(start);
  } else {
    fail(PXC_ERROR_IO, "it is outside the playlist's {}", folder_ ? "folder" : "origin");
  }
  return end != UINT64_MAX ? byteRangeOf(std::move(stream), end - start) : std::move(stream);
}

Io HlsOpener::openPart(std::string url, const AVDictionary* options) {
  const bool isEncrypted = url.starts_with("crypto:") || url.starts_with("crypto+");
  if (isEncrypted) url.erase(0, std::string_view("crypto:").size());
  const std::string name = nameOfPart(url);
  Io io;
  guard(name, [&] {
    const uint64_t start = std::stoull(optionIn(options, "offset", "0"));
    const uint64_t end = std::stoull(optionIn(options, "end_offset", std::to_string(UINT64_MAX)));
    std::unique_ptr<ByteStream> stream = openBytes(url, start, end);
    if (isEncrypted) {
      stream = decryptedSegment(std::move(stream), fromHex(optionIn(options, "key")).value_or(Bytes{}),
                                fromHex(optionIn(options, "iv")).value_or(Bytes{}));
    }
    const bool isPlaylist = hasExtension(Location(url), kHlsExtensions);
    stream = std::make_unique<Part>(*this, name, checkedPlaylist(std::move(stream), isPlaylist, keyUris_));
    if (onDamage_ && !isPlaylist && !isKey(url)) {
      stream = checkedSegment(std::move(stream), end != UINT64_MAX, [this, name](const std::string& cause) {
        onDamage_({Damage::Kind::Corrupt, fmt::format("{}: {}", name, cause)});
      });
    }
    io = ioFor(std::move(stream));
    // In a file, the demuxer seeks to the range's start.
    io->pos = static_cast<int64_t>(start);
  });
  return io;
}

int HlsOpener::open(AVIOContext** io, const char* url, const AVDictionary* options) noexcept {
  try {
    *io = openPart(url, options).release();
    return *io != nullptr ? 0 : AVERROR_INVALIDDATA;
  } catch (const std::exception& error) {
    return errorCodeOf(error);
  }
}

Bytes confinedConcatScript(const Location& location, AVIOContext& script, const FileCheck& checkFile) {
  if (location.isNetwork) fail(PXC_ERROR_IO, "a concat script is followed only in a local folder");
  std::string text(kMaxScriptSize + 1, '\0');
  const int size = avio_read(&script, reinterpret_cast<uint8_t*>(text.data()), static_cast<int>(text.size()));
  if (script.error < 0) throw Error(PXC_ERROR_IO, errorText(script.error));
  text.resize(std::max(size, 0));
  if (text.size() > kMaxScriptSize)
    fail(PXC_ERROR_LIMIT, "it is past the limit of {} MiB", kMaxScriptSize / kMiB);

  const PlaylistFolder folder(location);
  Bytes confined;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find_first_of(std::string_view("\r\n\0", 3), start), text.size());
    append(confined, viewOf(confinedLine(text.substr(start, end - start), folder, checkFile) + "\n"));
  }
  return confined;
}

}  // namespace pxc::media
