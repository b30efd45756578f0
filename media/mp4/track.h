// What an MP4 file's header says of a track.
#pragma once

#include "codec/cenc/protection.h"
#include "frames/preamble.h"
#include "media/mp4/boxes.h"

namespace pxc::mp4 {

// How a group of samples is encrypted: a `tenc` box, or a `seig` entry.
struct EncryptionInfo {
  bool isProtected = false;
  uint8_t perSampleIvSize = 0;  // 0 if the samples share the constant `iv`
  KeyId keyId{};
  Pattern pattern{};
  Block iv{};

  static EncryptionInfo read(Fields& fields);
};

// The `seig` entries of a sample table or a fragment.
struct SeigGroups {
  std::vector<EncryptionInfo> entries{};
  uint32_t defaultIndex = 0;  // default_group_description_index

  static SeigGroups in(ByteView parent);
};

struct SampleEntry {
  Box box;
  std::string format;        // the original format, from `frma` if encrypted
  ByteView fields{};         // the fixed fields of a visual or audio sample entry
  std::vector<Box> boxes{};  // the child boxes, except `sinf`
  std::optional<Scheme> scheme{};
  EncryptionInfo encryption{};

  // Returns the entry's box as it was before encryption.
  Bytes clearBox() const;
};

// The values for a fragment's samples that do not give their own.
struct SampleDefaults {
  uint32_t entry = 1;
  uint32_t duration = 0;
  uint32_t size = 0;
  uint32_t flags = 0;
};

enum class TrackKind { Picture, Audio, Text, Other };

// A track's views point into the `moov` box.
struct Track {
  uint32_t id;
  bool enabled;
  TrackKind kind;
  std::string handler;
  uint32_t timeScale;
  ByteView movie;
  ByteView box;
  ByteView table;
  std::vector<SampleEntry> entries{};  // empty for TrackKind::Other
  SeigGroups groups{};
  SampleDefaults defaults{};
  // From the edit list: what is added to the samples' times, and the part of the result that is shown.
  int64_t shift = 0;
  int64_t shownFrom = 0;
  int64_t shownUntil = INT64_MAX;
  bool hasCuts = false;  // the edit list also cuts, repeats or changes the speed of what lies between

  // Unlike `entries`, this covers a track of any kind.
  bool isEncrypted() const;
};

// Times are kept below this, so that a few can be added.
constexpr uint64_t kMaxTime = uint64_t{1} << 60;
constexpr size_t kMaxTracks = 256;

// Reads the time scale of an `mvhd` or `mdhd` box.
uint32_t timeScaleOf(ByteView header);
std::vector<Track> tracksIn(ByteView movie);

}  // namespace pxc::mp4
