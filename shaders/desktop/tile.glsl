// The layout matches vk/desktop/stages.cpp. Offsets in the payload count words.
struct Tile {
  uint corner;  // x and y, in 16 bits each
  uint size;    // width and height, in 16 bits each
  uint start;   // of its rectangle's payload
  uint end;
  uint place;   // raw: the index of its first pixel in the rectangle; otherwise the tile's index there
  uint stride;  // raw: the rectangle's width; otherwise 0
};
