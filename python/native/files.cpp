// Reading and writing age files. Memory is given by its address, and the package keeps it alive.
#include <fmt/format.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstring>
#include <memory>

#include "python/native/calls.h"

namespace pxc::python {
namespace {

// Whether it is on the GPU, its address, and its size.
using Span = std::tuple<bool, uint64_t, uint64_t>;
// The offset, the memory, and the size and stride of rows.
using Range = std::tuple<uint64_t, Span, uint64_t, uint64_t>;
// What reads a file, and the file's size.
using Callback = std::tuple<nb::callable, uint64_t>;

pxc_memory memoryAt(const Span& span) {
  const auto& [onGpu, address, size] = span;
  return {onGpu ? PXC_MEMORY_CUDA : PXC_MEMORY_HOST, address, 0, size};
}

// Signals are handled while progress is reported, which is how Ctrl-C ends a call.
struct Progress {
  pxc_age_options options(uintptr_t stream) {
    void* handle = reinterpret_cast<void*>(stream);  // NOLINT(performance-no-int-to-ptr)
    return {.struct_size = sizeof(pxc_age_options), .cuda_stream = handle, .progress = call, .user = this};
  }

  static int call(void* user, uint64_t done, uint64_t /*total*/) {
    Progress& self = *static_cast<Progress*>(user);
    return self.error.capture([&] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      self.report(done);
    });
  }

  nb::callable report;
  CallbackError error;
};

struct Source {
  static int call(void* user, uint64_t offset, void* to, size_t size) {
    Source& self = *static_cast<Source*>(user);
    return self.error.capture([&] {
      const nb::bytes bytes(self.read(offset, size));
      if (bytes.size() != size) {
        raiseStatus(PXC_ERROR_IO, fmt::format("the server gave {} bytes for a range of {}; it must support "
                                              "ranges, and the file must not change",
                                              bytes.size(), size)
                                      .c_str());
      }
      const void* from = bytes.data();
      const nb::gil_scoped_release released;
      std::memcpy(to, from, size);
    });
  }

  nb::callable read;
  CallbackError error;
};

class AgeFile {
 public:
  AgeFile(const Identity& identity, const nb::bytes& path)
      : file_([keys = identity.get(), name = path.c_str()](pxc_age_file** made) {
          return pxc_age_open(keys, name, made);
        }) {}
  AgeFile(const Identity& identity, const Callback& source)
      : source_{std::get<0>(source)},
        file_(
            [this, keys = identity.get(), size = std::get<1>(source)](pxc_age_file** made) {
              return pxc_age_open_callback(keys, Source::call, &source_, size, made);
            },
            {&source_.error}) {}
  AgeFile(AgeFile&&) = delete;

  uint64_t size() const { return pxc_age_size(file_.get()); }

  void read(const std::vector<Range>& given, uintptr_t stream, nb::callable report) {
    std::vector<pxc_age_range> ranges;
    for (const auto& [offset, span, rowSize, rowStride] : given)
      ranges.push_back({offset, memoryAt(span), rowSize, rowStride});
    Progress progress{std::move(report)};
    const pxc_age_options options = progress.options(stream);
    callLibrary(
        [&, file = file_.get()] { return pxc_age_read(file, ranges.data(), ranges.size(), &options); },
        {&progress.error, &source_.error});
  }

 private:
  // The file is destroyed first, since it may call the source until then.
  Source source_;
  Handle<pxc_age_file, pxc_age_destroy> file_;
};

void writeFile(const Engine& engine, const std::vector<std::string>& recipients,
               const std::vector<Span>& spans, int descriptor, uintptr_t stream, nb::callable report) {
  std::vector<const char*> names;
  for (const std::string& recipient : recipients) {
    if (recipient.find('\0') != std::string::npos)
      raiseStatus(PXC_ERROR_ARGUMENT, "a recipient has a null character");
    names.push_back(recipient.c_str());
  }
  std::vector<pxc_memory> parts;
  for (const Span& span : spans) parts.push_back(memoryAt(span));
  Progress progress{std::move(report)};
  const pxc_age_options options = progress.options(stream);
  callLibrary(
      [&, on = engine.get()] {
        return pxc_age_write(on, names.data(), names.size(), parts.data(), parts.size(), descriptor,
                             &options);
      },
      {&progress.error});
}

}  // namespace

void defineFiles(nb::module_& module) {
  nb::class_<AgeFile>(module, "AgeFile")
      .def(nb::init<const Identity&, const nb::bytes&>())
      .def(nb::init<const Identity&, const Callback&>())
      .def("size", &AgeFile::size)
      .def("read", &AgeFile::read);
  module.def("write", writeFile);
}

}  // namespace pxc::python
