#include "replay/streams/readers/gzip_file.hpp"

#include "simplatform/base/error.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <cstring>

namespace nodetwin {

GzipFile::GzipFile(const std::filesystem::path& file) : path_(file), file_(gzopen(file.c_str(), "rb")) {
  if (file_ == nullptr)
    throw InputError({file}, fmt::format("cannot read this file: {}", std::strerror(errno)));
  gzbuffer(file_, 1U << 17U);
}

GzipFile::~GzipFile() {
  gzclose(file_);
}

std::size_t GzipFile::read(char* into, std::size_t bytes) {
  const std::size_t got = gzfread(into, 1, bytes, file_);
  int failure = Z_OK;
  gzerror(file_, &failure);
  if (failure == Z_ERRNO)
    throw InputError({path_}, fmt::format("cannot read this file: {}", std::strerror(errno)));
  if (failure != Z_OK)
    throw InputError({path_}, failure == Z_BUF_ERROR ? "this gzip file is cut short" : "this gzip file is damaged");
  return got;
}

bool GzipFile::is_compressed() const {
  return gzdirect(file_) == 0;
}

} // namespace nodetwin
