#include "shield/common/program_check.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "shield/common/system_call.h"

namespace pxc::shield {
namespace {

constexpr int kMaxInterpreters = 5;
// Holds as much of a script's #! line as the kernel reads, plus a terminator.
using Head = std::array<char, 257>;

struct Problem {
  long error = 0;
  const char* description = nullptr;
};

constexpr Problem refusal(const char* description) { return {-EPERM, description}; }

template <typename T>
bool readAt(long file, uint64_t offset, T& object) {
  return sys(SYS_pread64, file, &object, sizeof object, offset) == sizeof object;
}

bool namesGlibc(long file, const Elf64_Phdr& interpreter) {
  constexpr std::string_view kLoader = "ld-linux-x86-64.so.2";
  std::array<char, kLoader.size() + 1> end{};
  return interpreter.p_filesz >= end.size() &&
         readAt(file, interpreter.p_offset + interpreter.p_filesz - end.size(), end) &&
         std::string_view(end.data(), kLoader.size()) == kLoader;
}

bool hasGoNote(long file, const Elf64_Phdr& notes) {
  struct {
    Elf64_Nhdr header;
    std::array<char, 4> name;
  } note{};
  const auto padded = [](uint64_t size) { return (size + 3) / 4 * 4; };
  for (uint64_t at = 0;
       at < std::min<uint64_t>(notes.p_filesz, 4096) && readAt(file, notes.p_offset + at, note);
       at += sizeof note.header + padded(note.header.n_namesz) + padded(note.header.n_descsz)) {
    if (note.name == std::array<char, 4>{'G', 'o'}) return true;
  }
  return false;
}

Problem checkElf(long file) {
  Elf64_Ehdr header{};
  if (!readAt(file, 0, header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return {-ENOEXEC};
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64)
    return refusal("is not a program for x86-64; use one that is");
  Problem problem =
      refusal("is statically linked, and so would not load the shield; use a dynamically linked build");
  for (uint64_t i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment{};
    if (!readAt(file, header.e_phoff + i * sizeof segment, segment)) return {-ENOEXEC};
    if (segment.p_type == PT_NOTE && hasGoNote(file, segment))
      return refusal(
          "is written in Go, which maps its memory where the shield cannot see; run it unshielded");
    if (segment.p_type == PT_INTERP)
      problem = namesGlibc(file, segment) ? Problem{} : refusal("does not use glibc; use a build that does");
  }
  return problem;
}

bool isPrivileged(long file, const struct stat& status) {
  constexpr mode_t kSetGroup = S_ISGID | S_IXGRP;
  return (status.st_mode & S_ISUID) != 0 || (status.st_mode & kSetGroup) == kSetGroup ||
         (sys(SYS_getuid) != 0 && sys(SYS_fgetxattr, file, "security.capability", nullptr, 0) > 0);
}

// Sets `head` to the interpreter's path if the file is a script, and otherwise leaves it empty.
Problem checkFile(int folder, const char* path, Head& head) {
  struct stat status {};
  if (const long error = sys(SYS_newfstatat, folder, path, &status, 0); error < 0) return {error};
  if (!S_ISREG(status.st_mode) || sys(SYS_faccessat, folder, path, X_OK) < 0) return {-EACCES};
  const long file = sys(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file == -EACCES) return refusal("cannot be read, and so cannot be checked; make it readable");
  if (file < 0) return {file};

  Head start{};
  sys(SYS_read, file, start.data(), start.size() - 1);
  Problem problem;
  if (start[0] == '#' && start[1] == '!') {
    const char* name = &start[2] + std::strspn(&start[2], " \t");
    std::copy_n(name, std::strcspn(name, " \t\n"), head.begin());
    if (head[0] == '\0') problem = {-ENOEXEC};
  } else if (isPrivileged(file, status)) {
    problem = refusal(
        "is setuid, setgid or has file capabilities, and so would not load the shield; "
        "use a plain copy, as the user that it needs");
  } else {
    problem = checkElf(file);
  }
  sys(SYS_close, file);
  return problem;
}

}  // namespace

Verdict checkProgram(int folder, const char* path, const char* library) {
  Head interpreter{};
  for (int depth = 0; depth == 0 || interpreter[0] != '\0'; ++depth) {
    if (depth > kMaxInterpreters) return {-ELOOP};
    const char* name = depth == 0 ? path : interpreter.data();
    Head next{};
    const Problem problem = checkFile(depth == 0 ? folder : AT_FDCWD, name, next);
    if (problem.description != nullptr) return {problem.error, Text(name, " ", problem.description)};
    if (problem.error != 0) return {problem.error};
    interpreter = next;
  }
  // In both cases below, the dynamic loader would run the program without the library.
  if (sys(SYS_getuid) != sys(SYS_geteuid) || sys(SYS_getgid) != sys(SYS_getegid)) {
    return {-EPERM, Text(path,
                         " would not load the shield while the real and effective user or group differ; "
                         "make them the same")};
  }
  if (const long error = sys(SYS_access, library, R_OK); error < 0) {
    return {-EPERM, Text(path, " could not load ", library, ": ", SystemError{error},
                         "; install pixelcrypt where this user can read it")};
  }
  return {};
}

}  // namespace pxc::shield
