#include <fcntl.h>

#include "age/engine/reader.h"
#include "age/engine/writer.h"
#include "api/identities.h"
#include "api/memory.h"

using namespace pxc;
using namespace pxc::api;

struct pxc_age_file {
  EnginePtr engine;
  std::unique_ptr<age::Reader> reader;
};

namespace {

age::StepRunner& runnerOf(Engine& engine) {
  const Lock lock(engine.mutex);
  if (!engine.ageRunner)
    engine.ageRunner = std::make_shared<age::StepRunner>(age::SharedBackend{*engine.backend, engine.mutex});
  return *engine.ageRunner;
}

std::unique_ptr<pxc_age_file> openedAgeFile(const pxc_identity* identity, age::RandomSource source,
                                            uint64_t size) {
  const EnginePtr& engine = required(identity, "the identity").engine();
  return std::make_unique<pxc_age_file>(pxc_age_file{
      engine, std::make_unique<age::Reader>(runnerOf(*engine), identity->keys(), std::move(source), size)});
}

age::CallOptions ageOptionsOf(Engine& engine, const pxc_age_options* options) {
  const pxc_age_options given = readOptions(options);
  if (given.cuda_stream != nullptr && engine.backend->memoryKind() != MemoryKind::Cuda)
    fail(PXC_ERROR_ARGUMENT, "only a cuda engine takes a CUDA stream");
  age::CallOptions taken{.stream = given.cuda_stream};
  if (given.verdict.size != 0) {
    taken.verdict = resolve(engine, given.verdict);
    if (given.cuda_stream == nullptr || taken.verdict.kind != MemoryKind::Cuda || given.verdict.size < 4 ||
        taken.verdict.offset % 4 != 0)
      fail(PXC_ERROR_ARGUMENT, "a verdict needs a CUDA stream, and 4 aligned bytes of device memory");
  }
  if (given.progress == nullptr) return taken;
  taken.progress = [given](uint64_t done, uint64_t total) {
    if (given.progress(given.user, done, total) != 0)
      fail(PXC_ERROR_CANCELLED, "the progress callback asked to stop");
  };
  return taken;
}

PlainRange plainRangeOf(const pxc_age_range& given, Memory memory, uint64_t plaintextSize) {
  const uint64_t size = given.memory.size;
  if (given.row_size != 0 && (size % given.row_size != 0 || given.row_stride < given.row_size))
    fail(PXC_ERROR_ARGUMENT, "a range's memory must hold whole rows, and its stride must be at least a row");
  const bool isOneRow = given.row_size == 0 || given.row_size == size || given.row_size == given.row_stride;
  const PlainRange range =
      isOneRow ? PlainRange{given.offset, size, size, 1, memory}
               : PlainRange{given.offset, given.row_size, given.row_stride, size / given.row_size, memory};
  // Nothing here may overflow.
  if (range.offset > plaintextSize || range.rowSize > plaintextSize - range.offset ||
      range.rowCount - 1 > (plaintextSize - range.offset - range.rowSize) / range.rowStride) {
    fail(PXC_ERROR_ARGUMENT, "a range of {} bytes at {} goes past the end of the plaintext, which has {}",
         size, range.offset, plaintextSize);
  }
  return range;
}

void checkApart(std::vector<PlainRange> ranges) {
  const auto placeOf = [](const PlainRange& range, uint64_t past = 0) {
    return std::tuple(range.memory.kind, range.memory.handle, range.memory.offset + past);
  };
  std::ranges::sort(ranges, {}, placeOf);
  for (size_t i = 1; i < ranges.size(); ++i) {
    if (placeOf(ranges[i]) < placeOf(ranges[i - 1], ranges[i - 1].size()))
      fail(PXC_ERROR_OVERLAP, "two ranges share memory");
  }
}

template <typename T>
std::span<const T> requiredItems(const T* items, size_t count, const char* name) {
  return count == 0 ? std::span<const T>() : std::span(&required(items, name), count);
}

}  // namespace

pxc_status pxc_age_open(const pxc_identity* identity, const char* path, pxc_age_file** file) {
  return creating(file, [&] {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    const auto opened = std::make_shared<File>(
        File::open(&required(path, "the path"), O_RDONLY | O_NONBLOCK, "the age file"));
    const std::optional<uint64_t> size = opened->size();
    if (!size) fail(PXC_ERROR_IO, "the age file is not a regular file, so it cannot be read in ranges");
    return openedAgeFile(identity, std::bind_front(&File::readAt, opened), *size);
  });
}

pxc_status pxc_age_open_callback(const pxc_identity* identity,
                                 int (*read)(void* user, uint64_t offset, void* to, size_t size), void* user,
                                 uint64_t size, pxc_age_file** file) {
  return creating(file, [&] {
    required(read, "the callback");
    if (size > INT64_MAX) fail(PXC_ERROR_ARGUMENT, "the file's size is out of range");
    const auto source = [read, user](uint64_t offset, MutableBytes to) {
      if (read(user, offset, to.data(), to.size()) != 0)
        fail(PXC_ERROR_IO, "the callback could not read {} bytes at {}", to.size(), offset);
      return to.size();
    };
    return openedAgeFile(identity, source, size);
  });
}

uint64_t pxc_age_size(const pxc_age_file* file) { return file != nullptr ? file->reader->size() : 0; }

void pxc_age_destroy(pxc_age_file* file) { delete file; }

pxc_status pxc_age_read(pxc_age_file* file, const pxc_age_range* ranges, size_t count,
                        const pxc_age_options* options) {
  return guarded([&] {
    Engine& engine = *required(file, "the file").engine;
    std::unique_lock lock(engine.mutex);
    const age::CallOptions taken = ageOptionsOf(engine, options);
    std::vector<PlainRange> plain;
    Extent known;
    for (const pxc_age_range& range : requiredItems(ranges, count, "the list of ranges")) {
      if (range.memory.size == 0) continue;
      plain.push_back(plainRangeOf(range, resolve(engine, range.memory, &known), file->reader->size()));
      if (taken.verdict && plain.back().memory.kind == MemoryKind::Host)
        fail(PXC_ERROR_ARGUMENT, "a read with a verdict cannot write to host memory");
    }
    lock.unlock();
    checkApart(plain);
    file->reader->read(plain, taken);
  });
}

pxc_status pxc_age_write(pxc_engine* engine, const char* const* recipients, size_t recipient_count,
                         const pxc_memory* parts, size_t part_count, int descriptor,
                         const pxc_age_options* options) {
  return guarded([&] {
    Engine& owner = *required(engine, "the engine").engine;
    if (recipient_count == 0) fail(PXC_ERROR_ARGUMENT, "a file needs at least one recipient");
    age::checkStanzaCount(recipient_count);
    std::vector<age::Recipient> parsed;
    for (const char* text : requiredItems(recipients, recipient_count, "the list of recipients"))
      parsed.push_back(age::parseRecipient(viewOf(&required(text, "a recipient"))));

    std::unique_lock lock(owner.mutex);
    checkSupportsAge(owner);
    const age::CallOptions taken = ageOptionsOf(owner, options);
    if (taken.verdict) fail(PXC_ERROR_ARGUMENT, "only a read has a verdict");
    std::vector<PlainRange> plain;
    Extent known;
    for (const pxc_memory& part : requiredItems(parts, part_count, "the list of parts")) {
      if (part.size == 0) continue;
      plain.push_back(
          {plain.empty() ? 0 : plain.back().end(), part.size, part.size, 1, resolve(owner, part, &known)});
    }
    lock.unlock();

    File file(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "the output");
    if (file.descriptor() < 0) failSystem("write", "the output");
    age::writeFile(runnerOf(owner), parsed, plain, file, taken);
  });
}
