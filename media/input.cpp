// Opens an input for FFmpeg's demuxers. Many of them open whatever their input names, so they are given no
// protocol at all, and only a playlist that was named as one may open its parts.
#include <unistd.h>

#include <algorithm>
#include <array>

#include "media/playlist.h"

namespace pxc::media {

struct InputResources {
  Io io;
  std::optional<HlsOpener> hls;
  DamageHandler onDamage;
  bool isLocal = false;
  bool refusedAFile = false;
};

namespace {

struct IndirectFormat {
  std::string_view demuxer;
  const char* reason;
};

// Listing a format here only gives it a clearer error. An unlisted format cannot open other files either.
constexpr std::array<IndirectFormat, 6> kIndirectFormats = {
    {{"hls", "it is an HLS playlist, which is followed only from a name that ends in .m3u8"},
     {"concat", "it is a concat script, which is followed only from a name that ends in .ffconcat"},
     {"dash", "it is a DASH manifest, which only play, unpack and info follow"},
     {"imf", "it is an IMF composition, which is not followed; name its track file"},
     {"sdp", "it is an SDP description, which is not followed"},
     {"vobsub", "it is a VobSub index, which is not followed"}}};

template <typename Action>
auto withNameInErrors(const Location& location, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    fail(error.status(), "cannot open {}: {}", location.name, error.what());
  }
}

void checkOpened(int result, const Location& location) {
  // The message does not repeat the name, since it may hold a password.
  if (result == AVERROR(ENOENT) && location.name.find("://") != std::string::npos)
    fail(PXC_ERROR_IO, "there is no such file; a URL must begin with http:// or https://");
  check(result, "open " + location.name);
}

void checkUnderstood(int result, const Location& location, const AVIOContext* io, bool isFormatGiven) {
  if (result >= 0) return;
  if (io != nullptr && io->error != AVERROR_EOF) check(io->error, "read " + location.name);
  if (result != AVERROR_INVALIDDATA && result != AVERROR_EOF && result != AVERROR_PATCHWELCOME &&
      result != AVERROR(EIO))
    checkOpened(result, location);
  if (isFormatGiven) failUnknown(location.name);
  fail(PXC_ERROR_FORMAT,
       "cannot read {}: it is damaged or cut off, or is not a video or image that FFmpeg knows",
       location.name);
}

int openReferenced(AVFormatContext* context, AVIOContext** io, const char* url, int /*flags*/,
                   AVDictionary** options) {
  InputResources& resources = *static_cast<InputResources*>(context->opaque);
  if (resources.hls) return resources.hls->open(io, url, options != nullptr ? *options : nullptr);
  // Some demuxers look for a continuation that is seldom there.
  if (resources.isLocal && std::string_view(url).starts_with("file:") && access(url + 5, F_OK) != 0)
    return AVERROR(ENOENT);
  resources.refusedAFile = true;
  return AVERROR(EPERM);
}

int closeReferenced(AVFormatContext* /*context*/, AVIOContext* io) {
  closeIo(io);
  return 0;
}

// A pattern such as %03d.png means that the user asked for those files, unless a file has that very name.
bool isImageSequence(const Location& location) {
  if (!location.url.starts_with("file:") || access(location.name.c_str(), F_OK) == 0) return false;
  const AVProbeData name = {.filename = location.url.c_str()};
  return av_probe_input_format(&name, 0) == av_find_input_format("image2");
}

const AVInputFormat* probe(const Location& location, AVIOContext* io) {
  const AVInputFormat* format = nullptr;
  checkUnderstood(av_probe_input_buffer2(io, &format, location.url.c_str(), nullptr, 0, 0), location, io,
                  false);
  const auto* indirect = std::ranges::find(kIndirectFormats, format->name, &IndirectFormat::demuxer);
  if (indirect != kIndirectFormats.end())
    fail(PXC_ERROR_FORMAT, "cannot read {}: {}", location.name, indirect->reason);
  return format;
}

// The arguments for avformat_open_input.
struct OpenArguments {
  const AVInputFormat* format;
  AVIOContext* io;
  std::string url;
  const char* protocols = "none";
  bool isFormatGiven = false;
};

Input startDemuxer(const Location& location, const OpenArguments& arguments,
                   const std::shared_ptr<InputResources>& resources, Options& options,
                   AVIOInterruptCB interrupt) {
  resources->isLocal = !location.isNetwork;
  options.set("protocol_whitelist", arguments.protocols);

  AVFormatContext* context = allocated(avformat_alloc_context());
  context->pb = arguments.io;
  context->interrupt_callback = interrupt;
  if (arguments.io != nullptr) {
    context->opaque = resources.get();
    context->io_open = openReferenced;
    context->io_close2 = closeReferenced;
  }
  const int result = avformat_open_input(&context, arguments.url.c_str(), arguments.format, options.get());
  Input input(context, {resources});
  if (resources->refusedAFile)
    fail(PXC_ERROR_FORMAT, "cannot read {}: it continues in another file, which is not followed",
         location.name);
  checkUnderstood(result, location, arguments.io, arguments.isFormatGiven);
  return input;
}

// The concat demuxer opens its files without restriction, so none of them may refer to another.
void checkSelfContained(const Location& location) {
  const Io io = openUrl(location, {});
  Options options;
  const Input input = startDemuxer(location, {probe(location, io.get()), io.get(), location.url},
                                   std::make_shared<InputResources>(), options, {});
  check(av_read_frame(input.get(), makePacket().get()), "read it");
}

OpenArguments prepare(const Location& location, AVIOContext* io, AVIOInterruptCB interrupt,
                      InputResources& resources, Options& options) {
  if (hasExtension(location, kHlsExtensions)) {
    withNameInErrors(location, [&] { resources.hls.emplace(location, interrupt, resources.onDamage); });
    // These two options would make the demuxer use FFmpeg's own HTTP.
    options.set("http_persistent", "0");
    options.set("http_multiple", "0");
    // The demuxer would skip a file silently for its extension, whereas the opener can refuse it with an
    // error.
    options.set("allowed_extensions", "ALL");
    return {av_find_input_format("hls"), resources.hls->playlist(), resources.hls->baseUrl()};
  }
  if (io == nullptr && isImageSequence(location))
    return {av_find_input_format("image2"), nullptr, location.url, "file"};
  if (io == nullptr) io = (resources.io = openUrl(location, interrupt)).get();
  if (hasExtension(location, kConcatExtensions)) {
    resources.io = ioFor(streamOf(
        withNameInErrors(location, [&] { return confinedConcatScript(location, *io, checkSelfContained); })));
    options.set("safe", "0");
    return {av_find_input_format("concat"), resources.io.get(), location.url, "file"};
  }
  options.set("pattern_type", "none");
  return {probe(location, io), io, location.url};
}

}  // namespace

void CloseInput::operator()(AVFormatContext* context) {
  avformat_close_input(&context);
  resources.reset();
}

Io openUrl(const Location& location, AVIOInterruptCB interrupt) {
  if (location.isNetwork)
    return withNameInErrors(
        location, [&] { return ioFor(HttpClient(interrupt, location.onNotice).get({location.url})); });
  AVIOContext* io = nullptr;
  checkOpened(avio_open2(&io, location.url.c_str(), AVIO_FLAG_READ, &interrupt, nullptr), location);
  return Io(io);
}

void failUnknown(const std::string& name) {
  throw UnknownInput(PXC_ERROR_FORMAT,
                     fmt::format("cannot read {}: it is damaged or cut off, or is not a sealed file "
                                 "('pixelcrypt pack' makes one) or an encrypted video",
                                 name));
}

Input openSource(const Location& location, AVIOContext* io, AVIOInterruptCB interrupt,
                 DamageHandler onDamage) {
  const auto resources = std::make_shared<InputResources>();
  resources->onDamage = std::move(onDamage);
  Options options;
  return startDemuxer(location, prepare(location, io, interrupt, *resources, options), resources, options,
                      interrupt);
}

Input openInput(const Location& location, const char* format, AVIOContext* io, AVIOInterruptCB interrupt) {
  if (format == nullptr) return openSource(location, io, interrupt, {});
  const auto resources = std::make_shared<InputResources>();
  Options options;
  if (io == nullptr) io = (resources->io = openUrl(location, interrupt)).get();
  const OpenArguments arguments{
      .format = av_find_input_format(format), .io = io, .url = location.url, .isFormatGiven = true};
  return startDemuxer(location, arguments, resources, options, interrupt);
}

}  // namespace pxc::media
