#pragma once

#include <ostream>
#include <streambuf>

#include <zlib.h>

namespace tilesim {

/// Compresses text on its way to another stream, and lets that stream's exceptions through.
class GzipStream : private std::streambuf {
 public:
  explicit GzipStream(std::ostream& out);
  GzipStream(const GzipStream&) = delete;
  GzipStream& operator=(const GzipStream&) = delete;
  ~GzipStream() override;

  std::ostream& stream() { return stream_; }
  void finish();

 private:
  void compress(int flush);
  std::streamsize xsputn(const char* text, std::streamsize count) override;
  int_type overflow(int_type c) override;

  std::ostream& out_;
  z_stream state_{};
  std::ostream stream_{this};
};

}  // namespace tilesim
