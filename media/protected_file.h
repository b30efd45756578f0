// A protected video of any kind that we read: a sealed file, files with Common Encryption, or a manifest.
#pragma once

#include <variant>

#include "media/cenc/loose_segments.h"
#include "media/cenc/reader.h"
#include "media/manifest/manifest.h"
#include "media/sealed_file.h"

namespace pxc::media {

class ProtectedFile {
 public:
  // Several files are the tracks of one title. The handler gets the damage in any but a sealed file.
  explicit ProtectedFile(std::span<const Location> locations, const DamageHandler& onDamage = {});
  explicit ProtectedFile(const Location& location) : ProtectedFile({&location, 1}) {}
  explicit ProtectedFile(std::unique_ptr<Source> source) { openOne(std::move(source), {}); }

  // Calls `action` with the reader as its own type, so a kind that a caller leaves out does not compile.
  template <typename Action>
  decltype(auto) visit(Action&& action) const {
    return std::visit([&](const auto& reader) -> decltype(auto) { return action(*reader); }, reader_);
  }
  // Returns null unless the title is one MP4 file.
  Source* loneMp4() const { return loneMp4_; }

 private:
  void openOne(std::unique_ptr<Source> source, const DamageHandler& onDamage);
  void openTracks(std::vector<OpenedFile> sources, const DamageHandler& onDamage);

  std::variant<std::unique_ptr<SealedReader>, std::unique_ptr<CencReader>, std::unique_ptr<Manifest>> reader_;
  Source* loneMp4_ = nullptr;
};

}  // namespace pxc::media
