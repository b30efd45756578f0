// Checks or draws a tile of a `raw` or `tiles` rectangle; docs/format.md has their layout. The includer provides
// `payload`, `desktop` and `dictionaryEnd`.
//
// Layout: a tile of 64x32 pixels has 128 shares. A share is one column of quads (4x1 pixels), in every eighth row. A
// quad is found by counting bits, so none waits for another.
// Bound: the latency of six loads, each of which needs the one before.
// Timing: it depends on the picture. It never sees a key.

const uint kTileHeight = 32u;
const uint kTileColumns = 16u;
const uint kBandHeight = 8u;
const uint kSharesPerTile = kTileColumns * kBandHeight;

bool isDrawing;
bool malformed = false;

uint wordBefore(uint end, uint at) {
  malformed = malformed || at >= end;
  return payload[at < end ? at : 0u];
}

// Up to 24 bits, from a run of words that are filled from their lowest bits.
uint bitsBefore(uint end, uint start, uint firstBit, uint count) {
  if (count == 0u) return 0u;
  uint at = start + firstBit / 32u;
  uint shift = firstBit % 32u;
  uint bits = wordBefore(end, at) >> shift;
  if (shift + count > 32u) bits |= wordBefore(end, at + 1u) << (32u - shift);
  return bits & ((1u << count) - 1u);
}

void draw(Tile tile, uvec2 at, uint colour) {
  if (!isDrawing || at.x >= (tile.size & 0xffffu)) return;
  imageStore(desktop, ivec2(uvec2(tile.corner & 0xffffu, tile.corner >> 16) + at), unpackUnorm4x8(colour | 0xff000000u).bgra);
}

void drawRaw(Tile tile, uvec2 at) {
  PXC_UNROLL
  for (uint i = 0u; i < 4u; ++i) {
    uint x = at.x + i;
    uint place = tile.place + at.y * tile.stride + min(x, (tile.size & 0xffffu) - 1u);
    draw(tile, uvec2(x, at.y), bitsBefore(tile.end, tile.start, 24u * place, 24u));
  }
}

struct Dictionary {
  uint colourCount;
  uint quadCount;
  uint colourBits;
  uint quadsStart;
};

const uint kColoursStart = 2u;

// The limits on the counts keep every bit offset in the dictionary within 32 bits.
Dictionary openDictionary() {
  uint colours = wordBefore(dictionaryEnd, 0u);
  uint quads = wordBefore(dictionaryEnd, 1u);
  malformed = malformed || colours - 1u >= 1u << 24 || quads > 1u << 24;
  return Dictionary(colours, quads, min(uint(findMSB(colours - 1u) + 1), 24u), kColoursStart + (3u * colours + 3u) / 4u);
}

void drawQuad(Tile tile, uvec2 at, Dictionary dictionary, uint quad) {
  malformed = malformed || quad >= dictionary.quadCount;
  PXC_UNROLL
  for (uint i = 0u; i < 4u; ++i) {
    uint colour = bitsBefore(dictionaryEnd, dictionary.quadsStart, (4u * quad + i) * dictionary.colourBits, dictionary.colourBits);
    malformed = malformed || colour >= dictionary.colourCount;
    draw(tile, at + uvec2(i, 0u), bitsBefore(dictionaryEnd, kColoursStart, 24u * colour, 24u));
  }
}

struct Column {
  uint firstQuad;
  uint changes;        // a bit for each row whose quad is not the one above
  uint changesBefore;  // in the columns to its left
  uint numbersStart;
  uint numberBits;
};

Column openColumn(Tile tile, uint number) {
  uint at = tile.start + min(wordBefore(tile.end, tile.start + tile.place), tile.end);
  uint head = wordBefore(tile.end, at);
  uint changing = head & 0xffffu;
  malformed = malformed || head >> 16 > 24u;
  Column column = Column(wordBefore(tile.end, at + 1u), 0u, 0u, at + 2u + bitCount(changing), min(head >> 16, 24u));
  uint masksBefore = bitCount(changing & ((1u << number) - 1u));
  if (((changing >> number) & 1u) == 0u) return column;
  column.changes = wordBefore(tile.end, at + 2u + masksBefore);
  // All the masks are loaded, so that no load waits for a branch. They lie before the one just checked.
  PXC_UNROLL
  for (uint i = 0u; i < 15u; ++i) {
    uint mask = payload[min(at + 2u + min(i, masksBefore), tile.end - 1u)];
    column.changesBefore += i < masksBefore ? bitCount(mask) : 0;
  }
  return column;
}

uint quadAt(Tile tile, Column column, uint row) {
  uint changes = bitCount(column.changes << (31u - row));
  if (changes == 0u) return column.firstQuad;
  return bitsBefore(tile.end, column.numbersStart, (column.changesBefore + changes - 1u) * column.numberBits, column.numberBits);
}

// Without `drawing`, this only checks every offset, and sets `malformed`.
void takeShare(Tile tile, uint share, bool drawing) {
  isDrawing = drawing;
  uint x = 4u * (share % kTileColumns);
  bool isRaw = tile.stride != 0u;
  // The host has checked the size of raw pixels.
  if (x >= (tile.size & 0xffffu) || (isRaw && !drawing)) return;

  Dictionary dictionary;
  Column column;
  if (!isRaw) {
    dictionary = openDictionary();
    column = openColumn(tile, share % kTileColumns);
  }
  PXC_UNROLL
  for (uint band = 0u; band < kTileHeight; band += kBandHeight) {
    uvec2 at = uvec2(x, band + share / kTileColumns);
    if (at.y >= tile.size >> 16) continue;
    if (isRaw) {
      drawRaw(tile, at);
    } else {
      drawQuad(tile, at, dictionary, quadAt(tile, column, at.y));
    }
  }
}
