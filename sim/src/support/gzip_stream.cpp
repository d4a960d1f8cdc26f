#include "support/gzip_stream.hpp"

#include <array>
#include <new>

namespace tilesim {

GzipStream::GzipStream(std::ostream& out) : out_(out) {
  constexpr int kWithGzipHeader = 16;
  constexpr int kDefaultMemoryLevel = 8;
  stream_.exceptions(std::ios::badbit);
  if (deflateInit2(&state_, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + kWithGzipHeader,
                   kDefaultMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
}

GzipStream::~GzipStream() { deflateEnd(&state_); }

void GzipStream::finish() { compress(Z_FINISH); }

void GzipStream::compress(int flush) {
  std::array<char, 16384> packed;
  do {
    state_.next_out = reinterpret_cast<Bytef*>(packed.data());
    state_.avail_out = packed.size();
    deflate(&state_, flush);
    out_.write(packed.data(), std::ssize(packed) - state_.avail_out);
  } while (state_.avail_out == 0);
}

std::streamsize GzipStream::xsputn(const char* text, std::streamsize count) {
  state_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text));  // It is only read.
  state_.avail_in = static_cast<uInt>(count);
  compress(Z_NO_FLUSH);
  return count;
}

GzipStream::int_type GzipStream::overflow(int_type c) {
  const char text = traits_type::to_char_type(c);
  xsputn(&text, 1);
  return c;
}

}  // namespace tilesim
