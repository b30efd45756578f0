// Where CABAC's tables start among a codec's entropy tables, in words.
const uint kRangeTabLpsAt = 0u;
const uint kTransIdxLpsAt = kRangeTabLpsAt + 256u;
const uint kContextInitAt = kTransIdxLpsAt + 64u;  // m + 128, and above it n + 128, in a byte each
