// AES by colour maps, pixel copies and XOR: the paper's section 5.1, equation III and appendix B.
//
// Layout: column i of an area holds byte i of every block, and each row holds one block in each channel.
//   | DATA, 16 columns | KEY, 16 for each round key | one area of 16 for each multiple of the S-box |
// Bound: the driver, which takes a call for each of a round's 64 terms, and may apply maps on the CPU.
// Timing: not protected.
#pragma once

#include "gl/fixed/canvas.h"

namespace pxc::gl {

// A subset of GL_RED, GL_GREEN, GL_BLUE and GL_ALPHA.
using Channels = std::vector<GLenum>;
std::string namesOf(const Channels& channels);

// Where one message's blocks lie: they fill these rows in the first channel, then in the next.
struct Rows {
  int first;
  int count;
};

class PixelAes : public NonCopyable {
 public:
  struct NamedArea {
    std::string name;
    Area area;
  };

  // Tries all 256 values in each channel through every map, and uses the channels that the driver gets right.
  explicit PixelAes(Context& context);

  const Channels& channels() const { return channels_; }
  void useOnly(Channels channels) { channels_ = std::move(channels); }
  int height() const { return height_; }
  int rowsFor(uint64_t blocks) const { return static_cast<int>(divideUp(blocks, channels_.size())); }

  // Computes the key schedule on the host, and gives each of the rows a copy.
  void loadKey(Rows rows, ByteView secret, Direction direction) const;
  // `skipped` blocks of the rows are left alone.
  void loadData(Rows rows, Memory from, uint32_t blocks, Write write, uint32_t skipped = 0) const;
  void readData(Rows rows, Memory to, uint32_t blocks) const;

  // Runs one round on the first `height` rows. Round 0 only adds a key.
  void runRound(int height, Direction direction, uint32_t number, uint32_t rounds) const;
  void runAllRounds(int height, Direction direction, uint32_t rounds) const;

  const Canvas& canvas() const { return canvas_; }
  std::vector<NamedArea> areas(int height, Direction direction, uint32_t rounds) const;

 private:
  struct Table {
    Direction direction;
    uint8_t factor;
    int x;
    ColourMap map;
  };
  static std::vector<Table> makeTables();
  const Table& tableFor(Direction direction, uint8_t factor) const;
  Channels findWorkingChannels() const;
  // Visits the rows of each channel that hold those blocks, with the count of the blocks before them.
  void forEachChannel(Rows rows, uint32_t skipped, uint32_t blocks,
                      const std::function<void(Area, GLenum, uint64_t)>& visit) const;

  std::vector<Table> tables_ = makeTables();
  int height_;
  Canvas canvas_;
  Channels channels_;
};

}  // namespace pxc::gl
