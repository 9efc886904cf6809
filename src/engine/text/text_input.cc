#include "engine/text/text_input.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include <iconv.h>
#include <zlib.h>

#include "base/error.h"
#include "base/text.h"

namespace bayou::engine {
namespace {

constexpr std::string_view kUnreadable = "FAILED_READ_FILE.NO_HINT";

// Zip is told by its name here, as .xlsx is; the others are what Spark would decompress.
void RefuseOtherContainers(const std::string& path) {
  const std::string name = ToLower(path);
  for (const std::string_view suffix :
       {".bz2", ".deflate", ".lz4", ".snappy", ".xlsx", ".xz", ".zip", ".zst", ".zstd"}) {
    if (!name.ends_with(suffix)) continue;
    Fail("UNSUPPORTED_FEATURE.COMPRESSION", "bayou reads plain text and gzip, not {} files: {}.",
         suffix, path);
  }
}

}  // namespace

// Reads every member of a gzip file, and checks each one's length and CRC.
class TextInput::Inflater {
 public:
  static constexpr std::string_view kMagic = "\x1f\x8b";

  explicit Inflater(Bytes first) {
    constexpr int kGzipOnly = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
    input.Append(first);
  }
  ~Inflater() { inflateEnd(&stream_); }

  size_t unused() const { return input.size() - used_; }
  bool between_members() const { return between_members_; }

  void DropInput() {
    input.Clear();
    used_ = 0;
  }

  // Appends up to `count` bytes. False if the input is damaged.
  bool Inflate(size_t count, Buffer& bytes) {
    stream_.next_in = input.data() + used_;
    stream_.avail_in = unused();
    stream_.next_out = bytes.Extend(count);
    stream_.avail_out = count;
    const int status = inflate(&stream_, Z_NO_FLUSH);
    bytes.Resize(bytes.size() - stream_.avail_out);
    used_ = input.size() - stream_.avail_in;
    between_members_ = status == Z_STREAM_END;
    return status == Z_OK || (between_members_ && inflateReset(&stream_) == Z_OK);
  }

  Buffer input;

 private:
  z_stream stream_{};
  size_t used_ = 0;
  bool between_members_ = false;
};

class TextInput::Decoder {
 public:
  explicit Decoder(const std::string& name)
      : encoding(name), converter_(iconv_open("UTF-8", name.c_str())) {
    if (reinterpret_cast<intptr_t>(converter_) == -1) {
      Fail("INVALID_PARAMETER_VALUE.CHARSET", "There is no encoding called '{}'.", name);
    }
  }
  ~Decoder() { iconv_close(converter_); }

  // Converts `input`, but for a character that is cut off. False if it is not in the encoding.
  bool Decode(Buffer& text) {
    constexpr size_t kMostGrowth = 4;
    size_t unread = input.size();
    size_t room = unread * kMostGrowth;
    char* from = reinterpret_cast<char*>(input.data());
    char* to = text.Extend<char>(room);
    const bool valid = iconv(converter_, &from, &unread, &to, &room) != SIZE_MAX || errno == EINVAL;
    text.Resize(text.size() - room);
    std::copy_n(from, unread, input.data());
    input.Resize(unread);
    return valid;
  }

  const std::string encoding;
  Buffer input;

 private:
  iconv_t converter_;
};

TextInput::TextInput(std::unique_ptr<store::InputFile> file, const std::string& encoding)
    : file_(std::move(file)) {
  RefuseOtherContainers(path());
  if (!encoding.empty()) decoder_ = std::make_unique<Decoder>(encoding);
}

TextInput::~TextInput() = default;

int64_t TextInput::position() const { return position_ - (inflater_ ? inflater_->unused() : 0); }

void TextInput::Read(size_t count, Buffer& text) {
  Buffer& bytes = decoder_ ? decoder_->input : text;
  if (!inflater_) {
    const bool is_first = position_ == 0;
    const size_t start = bytes.size();
    ReadStored(count, bytes);
    at_end_ = position_ == file_->size();
    if (is_first && AsText(bytes.bytes()).substr(start).starts_with(Inflater::kMagic)) {
      inflater_ = std::make_unique<Inflater>(bytes.bytes().subspan(start));
      bytes.Resize(start);
    }
  }
  if (inflater_) ReadInflated(count, bytes);

  if (decoder_ && (!decoder_->Decode(text) || (at_end_ && !bytes.empty()))) {
    Fail(kUnreadable, "{} is not in the encoding {}.", path(), decoder_->encoding);
  }
}

void TextInput::Prefetch() {
  constexpr int64_t kStretch = 16 << 20;
  prefetched_end_ = std::max(prefetched_end_, position_);
  while (prefetched_end_ < std::min(position_ + kStretch, file_->size())) {
    const store::ByteRange next{prefetched_end_,
                                std::min(kStretch, file_->size() - prefetched_end_)};
    prefetched_ = {prefetched_[1], file_->Prefetch({&next, 1})};
    prefetched_end_ = next.end();
  }
}

void TextInput::ReadStored(size_t count, Buffer& bytes) {
  // Not at the first read, which may be just for the header.
  if (position_ > 0) Prefetch();
  count = std::min<size_t>(count, file_->size() - position_);
  file_->ReadAt(position_, {bytes.Extend(count), count});
  position_ += static_cast<int64_t>(count);
}

void TextInput::ReadInflated(size_t count, Buffer& bytes) {
  const size_t end = bytes.size() + count;
  at_end_ = false;
  while (bytes.size() < end && !at_end_) {
    if (inflater_->unused() == 0) {
      inflater_->DropInput();
      ReadStored(count, inflater_->input);
    }
    if (!inflater_->Inflate(end - bytes.size(), bytes)) {
      Fail(kUnreadable, "The gzip file {} is damaged or cut short.", path());
    }
    at_end_ = inflater_->between_members() && position() == file_->size();
  }
}

}  // namespace bayou::engine
