#include "media/cenc/loose_segments.h"

#include "media/mp4/movie.h"

namespace pxc::media {
namespace {

struct LooseFile {
  Location location;
  uint64_t size;
  uint64_t time;
};

// Only one file is open at a time, since there may be thousands.
class JoinedFiles : public ByteStream {
 public:
  explicit JoinedFiles(std::vector<LooseFile> files) : files_(std::move(files)) {
    for (const LooseFile& file : files_) starts_.push_back(starts_.back() + file.size);
  }

  size_t read(MutableBytes to) override {
    const size_t index = std::ranges::upper_bound(starts_, offset_) - starts_.begin() - 1;
    if (index == files_.size()) return 0;
    if (std::exchange(index_, index) != index || !open_) open_.emplace(files_[index].location);
    const size_t count =
        open_->read(offset_ - starts_[index], to.first(std::min(to.size(), starts_[index + 1] - offset_)));
    offset_ += count;
    return count;
  }
  std::optional<uint64_t> size() const override { return starts_.back(); }
  bool canSeek() const override { return true; }
  void seek(uint64_t offset) override { offset_ = offset; }

 private:
  std::vector<LooseFile> files_;
  std::vector<uint64_t> starts_ = {0};
  std::optional<Source> open_;
  size_t index_ = 0;
  uint64_t offset_ = 0;
};

// Returns nothing unless the source is an MP4 in which a fragment comes before any header.
std::optional<uint64_t> segmentTimeOf(Source& source) {
  std::optional<uint64_t> time;
  if (source.location().isNetwork || !source.canSeek()) return time;
  bestEffort([&] {
    const std::optional<mp4::LoadedBox> fragment = mp4::findLeadingFragment(source);
    if (!fragment) return;
    const std::optional<ByteView> box = mp4::findBox(fragment->body, "traf/tfdt");
    time = box ? mp4::FullBox(*box).wide() : 0;
  });
  return time;
}

std::unique_ptr<Source> joinedTo(std::unique_ptr<Source> header, std::vector<LooseFile> segments) {
  if (segments.empty()) return header;
  if (!header || header->location().isNetwork || !header->canSeek()) {
    fail(PXC_ERROR_FORMAT,
         "{} is a stream's segment; give its manifest, or its initialisation segment as a file too",
         segments[0].location.name);
  }
  std::ranges::stable_sort(segments, {}, &LooseFile::time);
  segments.insert(segments.begin(), {header->location(), header->size(), 0});
  return std::make_unique<Source>(std::make_unique<JoinedFiles>(std::move(segments)),
                                  header->location().name + " with its segments");
}

}  // namespace

std::vector<OpenedFile> openFiles(std::span<const Location> files) {
  std::vector<OpenedFile> sources;
  std::unique_ptr<Source> header;
  std::vector<LooseFile> segments;
  bool isHeaderLast = false;
  const auto finish = [&] {
    const bool isJoined = !segments.empty();
    if (header || isJoined)
      sources.push_back({joinedTo(std::move(header), std::exchange(segments, {})), isJoined});
    header = nullptr;
  };
  for (const Location& file : files) {
    auto source = std::make_unique<Source>(file);
    if (const std::optional<uint64_t> time = segmentTimeOf(*source)) {
      isHeaderLast = isHeaderLast || &file == files.data();
      segments.push_back({file, source->size(), *time});
      continue;
    }
    if (!isHeaderLast) finish();
    header = std::move(source);
    if (isHeaderLast) finish();
  }
  finish();
  return sources;
}

}  // namespace pxc::media
