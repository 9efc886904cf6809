#include "parquet/format/compression.h"

#include <algorithm>
#include <new>
#include <span>

#define ZLIB_CONST
#include <lz4.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include "base/error.h"
#include "parquet/format/bytes.h"
#include "parquet/format/snappy_decoder.h"

namespace bayou::parquet {
namespace {

constexpr int kZstdLevel = 1;
constexpr int kGzipWindow = 15 + 16;
constexpr int kGzipOrZlibWindow = 15 + 32;
// Hadoop's decompressor takes blocks of up to 256 KiB.
constexpr size_t kHadoopBlockSize = 128 << 10;

const char* Chars(const uint8_t* bytes) { return reinterpret_cast<const char*>(bytes); }
char* Chars(uint8_t* bytes) { return reinterpret_cast<char*>(bytes); }

// The most that one byte can stand for, so that a false size is caught before it is allocated.
size_t MaxExpansion(Codec codec) {
  switch (codec) {
    case Codec::kSnappy:
      return 22;
    case Codec::kHadoopLz4:
    case Codec::kLz4Raw:
      return 255;
    case Codec::kGzip:
      return 1032;
    case Codec::kZstd:
      return 32768;
    default:
      FailUnsupported(codec == Codec::kLzo ? "LZO compression" : "Brotli compression");
  }
}

void CompressSnappy(Bytes input, Buffer& out) {
  size_t size = snappy::MaxCompressedLength(input.size());
  out.Resize(size);
  snappy::RawCompress(Chars(input.data()), input.size(), Chars(out.data()), &size);
  out.Resize(size);
}

void CompressGzip(Bytes input, Buffer& out) {
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, 8,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&stream, deflateEnd);
  out.Resize(deflateBound(&stream, input.size()));
  stream.next_in = input.data();
  stream.avail_in = input.size();
  stream.next_out = out.data();
  stream.avail_out = out.size();
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END) FailInternally("gzip could not compress a page");
  out.Resize(stream.total_out);
}

bool DecompressGzip(Bytes input, std::span<uint8_t> out) {
  z_stream stream{};
  if (inflateInit2(&stream, kGzipOrZlibWindow) != Z_OK) throw std::bad_alloc();
  stream.next_in = input.data();
  stream.avail_in = input.size();
  stream.next_out = out.data();
  stream.avail_out = out.size();
  // A page may be several gzip members.
  int status = inflate(&stream, Z_FINISH);
  while (status == Z_STREAM_END && stream.avail_out > 0 && inflateReset(&stream) == Z_OK) {
    status = inflate(&stream, Z_FINISH);
  }
  inflateEnd(&stream);
  return status == Z_STREAM_END && stream.avail_out == 0;
}

// Returns how many bytes it appended.
uint32_t AppendLz4(Bytes input, Buffer& out) {
  const size_t start = out.size();
  const int bound = LZ4_compressBound(static_cast<int>(input.size()));
  const int size = LZ4_compress_default(Chars(input.data()), Chars(out.Extend(bound)),
                                        static_cast<int>(input.size()), bound);
  if (size <= 0) FailInternally("lz4 could not compress a page");
  out.Resize(start + size);
  return size;
}

// Returns how many bytes it wrote, or a negative number.
int64_t DecompressLz4(Bytes input, std::span<uint8_t> out) {
  return LZ4_decompress_safe(Chars(input.data()), Chars(out.data()), static_cast<int>(input.size()),
                             static_cast<int>(out.size()));
}

// Hadoop's framing: a block is its big-endian size, then pieces that each have their own.
void CompressHadoopLz4(Bytes input, Buffer& out) {
  for (size_t done = 0; done < input.size(); done += kHadoopBlockSize) {
    const Bytes block = input.subspan(done, std::min(kHadoopBlockSize, input.size() - done));
    out.AppendValue(__builtin_bswap32(block.size()));
    const size_t size_position = out.size();
    out.AppendValue<uint32_t>(0);
    const uint32_t size = AppendLz4(block, out);
    Store(out.data() + size_position, __builtin_bswap32(size));
  }
}

bool DecompressHadoopLz4(Bytes input, std::span<uint8_t> out) {
  size_t block_left = 0;
  while (!out.empty() && input.size() >= 4) {
    const size_t size = __builtin_bswap32(Load<uint32_t>(input.data()));
    input = input.subspan(4);
    if (block_left == 0) {
      block_left = size;
      continue;
    }
    if (size > input.size() || block_left > out.size()) return false;
    const int64_t written = DecompressLz4(input.first(size), out.first(block_left));
    if (written < 0) return false;
    input = input.subspan(size);
    out = out.subspan(written);
    block_left -= written;
  }
  return out.empty();
}

template <typename Context>
Context* Ensure(std::shared_ptr<Context>& context, Context* (*create)(), size_t (*end)(Context*)) {
  if (!context) context.reset(create(), end);
  if (!context) throw std::bad_alloc();
  return context.get();
}

void CompressZstd(ZSTD_CCtx* context, Bytes input, Buffer& out) {
  out.Resize(ZSTD_compressBound(input.size()));
  const size_t size =
      ZSTD_compressCCtx(context, out.data(), out.size(), input.data(), input.size(), kZstdLevel);
  if (ZSTD_isError(size)) FailInternally(ZSTD_getErrorName(size));
  out.Resize(size);
}

}  // namespace

void Compressor::Compress(Codec codec, Bytes input, Buffer& out) {
  out.Clear();
  switch (codec) {
    case Codec::kUncompressed:
      return out.Append(input);
    case Codec::kSnappy:
      return CompressSnappy(input, out);
    case Codec::kGzip:
      return CompressGzip(input, out);
    case Codec::kHadoopLz4:
      return CompressHadoopLz4(input, out);
    case Codec::kZstd:
      return CompressZstd(Ensure(zstd_, ZSTD_createCCtx, ZSTD_freeCCtx), input, out);
    case Codec::kLz4Raw:
      AppendLz4(input, out);
      return;
    default:
      Fail("UNSUPPORTED_FEATURE.PARQUET", "Parquet files cannot be written with LZO or Brotli.");
  }
}

Bytes Decompressor::Decompress(Codec codec, Bytes input, size_t size, Buffer& scratch) {
  if (codec == Codec::kUncompressed || size == 0) return ByteReader(input).Take(size);
  Expect(size / MaxExpansion(codec) <= input.size(), "a page claims an impossible size");
  scratch.Resize(size);
  const std::span<uint8_t> out = scratch.As<uint8_t>();

  bool whole = false;
  if (codec == Codec::kSnappy) {
    whole = DecodeSnappy(input, out);
  } else if (codec == Codec::kGzip) {
    whole = DecompressGzip(input, out);
  } else if (codec == Codec::kZstd) {
    ZSTD_DCtx* context = Ensure(zstd_, ZSTD_createDCtx, ZSTD_freeDCtx);
    whole = ZSTD_decompressDCtx(context, out.data(), size, input.data(), input.size()) == size;
  } else {
    // Early versions of parquet-cpp wrote raw blocks under Hadoop's number.
    whole = (codec == Codec::kHadoopLz4 && DecompressHadoopLz4(input, out)) ||
            DecompressLz4(input, out) == std::ssize(out);
  }
  Expect(whole, "a page does not decompress");
  return out;
}

}  // namespace bayou::parquet
