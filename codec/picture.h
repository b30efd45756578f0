// Pictures as the frame format describes them, and the interface of a backend that decodes them.
#pragma once

#include <vector>

#include "base/size.h"
#include "engine/backend.h"

namespace pxc {

constexpr uint32_t kMaxPictureSide = 8192;
constexpr uint32_t kMaxShownSide = 16384;

struct Point {
  uint32_t x = 0;
  uint32_t y = 0;
  bool operator==(const Point&) const = default;
};

// The steps that make a coded picture upright, taken in this order.
enum Orientation : uint8_t { kTranspose = 1, kMirrorLeftRight = 2, kMirrorTopBottom = 4 };

// The matrix and range of YCbCr. JFIF's is BT.601 at full range.
enum class Colour : uint8_t { Jfif = 1, Bt601, Bt709Full, Bt709, Bt2020Full, Bt2020 };
enum class Encoding : uint8_t { Jpeg = 1, H264, Raw, Tiles, Copy, Cursor };

constexpr bool isFullRange(Colour colour) { return static_cast<int>(colour) % 2 == 1; }
// Maps ITU-T H.273's matrix_coefficients to a Colour. An unspecified or rare matrix gives the nearest.
Colour colourOf(uint32_t matrix, bool fullRange);

// A NAL unit of a sealed picture: its clear prefix, and the size of the encrypted rest.
struct SplitNalUnit {
  Bytes clear;
  uint32_t sealedSize = 0;
  uint32_t skippedSize = 0;  // the bytes of the payload before it, which the decoder is not given
};

// Where the NAL units that a video decoder needs lie in a message's payload.
struct NalLayout {
  bool hidden = false;  // decoded, but left out by the source's edit list
  uint32_t delay = 0;   // in the first version, presentation time minus decoding time
  std::vector<SplitNalUnit> nalUnits{};
  bool isOpaque = false;  // no GPU decodes the picture, so none of it is in the clear
  // These are not in the picture's packet. They let decoding begin here.
  std::vector<Bytes> parameterSets{};

  // Returns how much of the payload the NAL units span. Throws unless they fit in it.
  uint64_t check(uint64_t payloadSize) const;
};

// A baseline JPEG with three components, and the index in front of it.
struct JpegLayout {
  static constexpr uint32_t kMaxBlocksPerInterval = 48;
  static constexpr uint32_t kTableCount = 6;

  uint8_t lumaSampling = 2;  // 1 for 4:4:4, 2 for 4:2:0
  uint8_t mcusPerInterval = 1;

  uint32_t blocksPerMcu() const { return lumaSampling * lumaSampling + 2; }
  Size mcus(Size pixels) const;
  uint32_t intervals(Size pixels) const;
  uint32_t indexSize(Size pixels) const { return 4 * (kTableCount + intervals(pixels) + 1); }
};

struct Rectangle {
  uint32_t x = 0;
  uint32_t y = 0;
  Size size{};
  Encoding encoding = Encoding::Jpeg;
  JpegLayout jpeg{};
  uint32_t payloadSize = 0;
  NalLayout h264{};
  Point source{};  // used only by Encoding::Copy
};

struct Picture {
  Size size{};
  Size pixelAspect{1, 1};
  Colour colour = Colour::Jfif;
  uint8_t orientation = 0;
  std::vector<Rectangle> rectangles{};

  Size uprightSize() const;
  Size shownSize() const;
  // Throws if the picture's sizes are past the limits.
  void checkShape() const;
  // Throws unless this release can decode the picture from a payload of that size.
  void check(uint64_t payloadSize) const;
};

void checkPictureSize(Size size);
void checkJpeg(const Rectangle& rectangle);

// An AES-128-GCM message in host memory, whose nonce is its IV XOR a key.
struct SealedPayload {
  const Key* key;
  const Key* nonceMask;
  std::array<uint8_t, 12> iv;
  Bytes aad;
  ByteView ciphertext;
  std::array<uint8_t, kMaxTagSize> tag;

  static const Cipher& cipher();
  // The piece has no output, so it only authenticates. It points into this object.
  Piece piece() const;
};

// The picture must have passed Picture::check.
struct SealedPicture {
  const SealedPayload& payload;
  const Picture& picture;
};

// Decodes a batch of pictures, each into an image of its own.
class PictureDecoder : public NonCopyable {
 public:
  enum class Result { Decoded, Forged, Malformed };
  // Decodes the pictures in one submission, as the batch's pictures from `first` on, and ends the batch
  // there. The batch must reach that far. Any result but Decoded leaves it as it was.
  virtual Result decode(std::span<const SealedPicture> pictures, size_t first) = 0;
  // Returns false if decoding the picture at that index would first have to allocate memory for its size.
  virtual bool isReadyFor(const Picture& picture, size_t index) const = 0;
};

}  // namespace pxc
