// Reading and writing age files. Memory is given by its address, and the package keeps it alive.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "python/native/source.h"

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
    return runCallback(
        [&] {
          if (PyErr_CheckSignals() != 0) throw nb::python_error();
          self.report(done);
          return true;
        },
        [&](const std::exception_ptr& error) { self.failure.keep(error); });
  }

  nb::callable report;
  Failure failure;
};

class AgeFile {
 public:
  AgeFile(const Identity& identity, const nb::bytes& path)
      : file_([keys = identity.get(), name = path.c_str()](pxc_age_file** made) {
          return pxc_age_open(keys, name, made);
        }) {}
  AgeFile(const Identity& identity, const Callback& source)
      : source_(std::get<0>(source)), file_(open(identity.get(), source_, std::get<1>(source))) {}
  AgeFile(AgeFile&&) = delete;

  uint64_t size() const { return pxc_age_size(file_.get()); }

  void read(const std::vector<Range>& given, uintptr_t stream, nb::callable report) {
    std::vector<pxc_age_range> ranges;
    for (const auto& [offset, span, rowSize, rowStride] : given)
      ranges.push_back({offset, memoryAt(span), rowSize, rowStride});
    Progress progress{std::move(report)};
    const pxc_age_options options = progress.options(stream);
    for (;;) {
      const Source::Call call(source_, progress.failure);
      const pxc_status status = withoutGil(
          [&, file = file_.get()] { return pxc_age_read(file, ranges.data(), ranges.size(), &options); });
      if (status == PXC_ERROR_IO && call.wasDisturbed() && !isShuttingDown()) continue;
      check(status, progress.failure.first);
      return;
    }
  }

 private:
  using File = Handle<pxc_age_file, pxc_age_destroy>;

  static File open(const pxc_identity* keys, Source& source, uint64_t size) {
    Failure failure;
    const Source::Call call(source, failure);
    return File(
        [&](pxc_age_file** made) { return pxc_age_open_callback(keys, Source::read, &source, size, made); },
        failure.first);
  }

  // The file is destroyed first, since it may call the source until then.
  Source source_;
  File file_;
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
  const pxc_status status = withoutGil([&, on = engine.get()] {
    return pxc_age_write(on, names.data(), names.size(), parts.data(), parts.size(), descriptor, &options);
  });
  check(status, progress.failure.first);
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
