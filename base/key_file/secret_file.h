// Files that hold secrets, kept out of the page cache, where an image of RAM would find them.
#pragma once

#include "base/file.h"
#include "base/secret.h"

namespace pxc {

// Reads the rest of the file into locked memory, but stops one byte past `maxSize`. A regular file is read
// with O_DIRECT where its file system allows, and is then evicted from the page cache.
Secret readSecret(File& file, size_t maxSize);

// Writes a regular file back to its disk and drops its pages. It cannot evict pages that are mapped, or
// that are the file's only copy, as on tmpfs.
void evictFromPageCache(const File& file);

}  // namespace pxc
