#include "base/parallel_output.h"

#include <fcntl.h>
#include <unistd.h>

namespace pxc {

ParallelOutput::ParallelOutput(File& file, uint64_t size) : file_(file) {
  if (!file.size() || (fcntl(file.descriptor(), F_GETFL) & O_APPEND) != 0) return;
  const off_t end = lseek(file.descriptor(), static_cast<off_t>(size), SEEK_CUR);
  if (end < 0) failSystem("seek in", "the output");
  start_ = end - size;
  mapping_ = TmpfsMapping::of(file, end);
}

void ParallelOutput::write(uint64_t offset, ByteView bytes) {
  if (!start_) return file_.write(bytes);
  if (!mapping_ || !mapping_->write(*start_ + offset, bytes)) file_.writeAt(*start_ + offset, bytes);
}

}  // namespace pxc
