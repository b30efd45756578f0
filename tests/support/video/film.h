// A film with several tracks of each kind, for the tests of the player and of its window.
#pragma once

#include "tests/support/sandbox.h"

namespace pxc::test {

constexpr Size kFilmSize = {320, 180};
constexpr int64_t kFilmPictureTime = 200000;
constexpr int kFilmPictures = 40;

// Writes "film.mkv", and seals it as "sealed". It has chapters at 0, 2 and 6 seconds, and these tracks:
//   video       flat pictures, whose red is 20 + 5 times their number
//   audio 1     noise, in English
//   audio 2     a quiet tone, in French; the default
//   subtitle 1  SubRip, from 1 to 3 and from 5 to 6 seconds
//   subtitle 2  bitmaps
//   subtitle 3  ASS from 1 to 3 seconds, in a font that is attached and not installed
void makeFilm(const Sandbox& sandbox);

inline int filmPictureNumber(const uint8_t* pixel) { return (pixel[0] - 18) / 5; }

}  // namespace pxc::test
