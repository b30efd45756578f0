#include "media/protected_file.h"

#include "media/ebml.h"
#include "media/input_kind.h"

namespace pxc::media {
namespace {

bool isNamedAsManifest(const Location& location) { return hasExtension(location, kManifestExtensions); }

bool holdsManifest(Source& source) {
  const InputKind kind = inputKindOf(source);
  return kind == InputKind::Playlist ||
         (kind == InputKind::Xml && describeInput(source.read(0, 4 * kKiB)) == "a DASH manifest");
}

}  // namespace

ProtectedFile::ProtectedFile(std::span<const Location> locations, const DamageHandler& onDamage) {
  const auto manifest = std::ranges::find_if(locations, isNamedAsManifest);
  if (manifest != locations.end()) {
    if (locations.size() > 1)
      fail(PXC_ERROR_ARGUMENT, "{} is a manifest, which must be given alone", manifest->name);
    reader_ = std::make_unique<Manifest>(*manifest);
  } else if (locations.size() == 1) {
    openOne(std::make_unique<Source>(locations[0]), onDamage);
  } else {
    std::vector<OpenedFile> sources = openFiles(locations);
    for (const auto& [source, isJoined] : sources) {
      if (inputKindOf(*source) == InputKind::Other && ebml::startsWith(source->read(0, 4), ebml::kHeader))
        fail(PXC_ERROR_ARGUMENT, "{} is a sealed file or other Matroska, which cannot be a part of a title",
             source->location().name);
    }
    openTracks(std::move(sources), onDamage);
  }
}

void ProtectedFile::openOne(std::unique_ptr<Source> source, const DamageHandler& onDamage) {
  const InputKind kind = inputKindOf(*source);
  if (kind == InputKind::Mp4 || kind == InputKind::WebM) {
    std::vector<OpenedFile> sources;
    sources.push_back({std::move(source)});
    return openTracks(std::move(sources), onDamage);
  }
  if (holdsManifest(*source)) {
    // A local file that only looks like a video must not be able to name its neighbours.
    if (!source->location().isNetwork) {
      fail(PXC_ERROR_FORMAT,
           "{} is {}, which is followed only from a URL, or from a file whose name ends in {}",
           source->location().name, kind == InputKind::Playlist ? "an HLS playlist" : "a DASH manifest",
           kind == InputKind::Playlist ? ".m3u8" : ".mpd");
    }
    reader_ = std::make_unique<Manifest>(source->location());
    return;
  }
  // A sealed file is recognised by its preamble, even if its first bytes are damaged.
  const std::string name = source->location().name;
  const Bytes head = source->read(0, source->canSeek() ? 16 * kKiB : kInputHeadSize);
  try {
    reader_ = std::make_unique<SealedReader>(std::move(source));
  } catch (const UnknownInput&) {
    failOtherKind(name, head);
  }
}

void ProtectedFile::openTracks(std::vector<OpenedFile> sources, const DamageHandler& onDamage) {
  std::string name = sources[0].source->location().name + (sources.size() > 1 ? " with the other files" : "");
  if (sources.size() == 1 && !sources[0].isJoined && inputKindOf(*sources[0].source) == InputKind::Mp4)
    loneMp4_ = sources[0].source.get();
  std::vector<std::unique_ptr<SampleStream>> streams;
  for (auto& [source, isJoined] : sources) {
    streams.push_back(openSampleStream(std::move(source), {.onDamage = onDamage, .isJoined = isJoined}));
  }
  auto reader = std::make_unique<CencReader>(std::move(name), std::move(streams));
  if (std::ranges::none_of(reader->details(),
                           [](const CencTrack& track) { return track.encryption.scheme.has_value(); })) {
    fail(PXC_ERROR_FORMAT,
         "{} is not a sealed file: it is {} that is not encrypted; 'pixelcrypt pack' seals it",
         reader->name(), reader->container());
  }
  reader_ = std::move(reader);
}

}  // namespace pxc::media
