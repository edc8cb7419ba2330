#include "platform/devices/secure/sealed_file.h"

#include <algorithm>
#include <cstring>

#include "models/common/error.h"
#include "platform/formats/darknet/weights.h"
#include "platform/formats/input_file.h"

namespace edgevp::soc {
namespace {

constexpr std::uint32_t kSealedFileVersion = 1;
constexpr std::uint64_t kLargestSealedFile = 8 * formats::kGibibyte;

/// Follows the magic.
struct SealedFileHeader {
  std::uint32_t version;
  std::uint32_t arrays;
  std::uint64_t key_fingerprint;
  std::uint64_t images_seen;
};

struct SealedArrayHeader {
  plan::ArrayName name;
  std::uint32_t is_sealed;
  std::uint32_t flipped_rows;
};

crypto::Bytes as_octets(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

template <typename Record>
void append_record(std::string& contents, const Record& record) {
  contents.append(reinterpret_cast<const char*>(&record), sizeof record);
}

crypto::Digest file_digest(std::string_view contents, const crypto::DeviceKey& key) {
  return key.authenticate("edgevp sealed file", {as_octets(contents)});
}

class SealedFileReader {
 public:
  SealedFileReader(std::string_view contents, std::string name)
      : rest_(contents), name_(std::move(name)) {}

  crypto::Bytes take(std::uint64_t bytes) {
    if (bytes > rest_.size()) {
      refuse_as_changed();
    }
    return as_octets(std::exchange(rest_, rest_.substr(bytes))).first(bytes);
  }

  template <typename Record>
  Record take_record() {
    Record record;
    std::memcpy(&record, take(sizeof record).data(), sizeof record);
    return record;
  }

  SealedFile::Array take_array() {
    const auto header = take_record<SealedArrayHeader>();
    const std::uint64_t floats = header.name.floats;
    if (floats == 0 || floats > plan::kMaxElements ||
        (header.flipped_rows != 0 && floats % header.flipped_rows != 0)) {
      refuse_as_changed();
    }
    const bool is_sealed = header.is_sealed != 0;
    const crypto::Bytes bytes =
        take(is_sealed ? abi::sealed::bytes_for(floats) : sizeof(float) * floats);
    return {header.name, is_sealed, header.flipped_rows, {bytes.begin(), bytes.end()}};
  }

  [[noreturn]] void refuse_as_changed() const {
    throw InputError("{} has been changed or truncated since it was sealed", name_);
  }

 private:
  std::string_view rest_;
  std::string name_;
};

}  // namespace

std::string encode_sealed_file(const SealedFile& file, const crypto::DeviceKey& key) {
  std::string contents(formats::kSealedMagic);
  append_record(contents,
                SealedFileHeader{kSealedFileVersion, static_cast<std::uint32_t>(file.arrays.size()),
                                 key.fingerprint(), file.images_seen});
  for (const SealedFile::Array& array : file.arrays) {
    append_record(contents,
                  SealedArrayHeader{array.name, array.is_sealed ? 1U : 0U, array.flipped_rows});
    contents.append(array.bytes.begin(), array.bytes.end());
  }
  append_record(contents, file_digest(contents, key));
  return contents;
}

SealedFile read_sealed_file(const std::filesystem::path& path, const crypto::DeviceKey& key) {
  if (!formats::is_sealed_file(path)) {
    throw InputError("{} is not a file of sealed weights", path.string());
  }
  const std::string contents = formats::read_whole_file(path, kLargestSealedFile);
  SealedFileReader reader(contents, path);
  reader.take(formats::kSealedMagic.size());
  const auto header = reader.take_record<SealedFileHeader>();
  if (header.version != kSealedFileVersion) {
    throw InputError("{} has format {}, and this edgevp reads format {}", path.string(),
                     header.version, kSealedFileVersion);
  }
  if (const std::uint64_t development = crypto::DeviceKey().fingerprint();
      header.key_fingerprint != key.fingerprint()) {
    throw InputError("wrong key: {} was sealed with {}", path.string(),
                     header.key_fingerprint == development ? "the development key; name no key file"
                     : key.fingerprint() == development
                         ? "a key of its own; name that key's file with --set secure.key=FILE"
                         : "another key");
  }
  // The header is as long as the digest, so there is room for one.
  const std::size_t body = contents.size() - sizeof(crypto::Digest);
  if (!std::ranges::equal(file_digest(std::string_view(contents).substr(0, body), key),
                          as_octets(contents).subspan(body))) {
    reader.refuse_as_changed();
  }
  SealedFile file{header.images_seen};
  for (std::uint32_t index = 0; index < header.arrays; ++index) {
    file.arrays.push_back(reader.take_array());
  }
  return file;
}

std::vector<std::uint8_t> open_array(const SealedFile::Array& array, const crypto::DeviceKey& key) {
  if (!array.is_sealed) {
    return array.bytes;
  }
  std::vector<std::uint8_t> plain(sizeof(float) * array.name.floats);
  const std::uint8_t* chunk = array.bytes.data();
  for (abi::sealed::ChunkContext context{array.name}; !context.at_end();) {
    abi::sealed::ChunkHeader header;
    std::memcpy(&header, chunk, sizeof header);
    context.flags = header.flags;
    const std::span text = std::span(plain).subspan(context.text_offset(), context.text_bytes());
    std::copy_n(chunk + sizeof header, text.size(), text.begin());
    if (!key.decrypt(header.nonce, header.tag,
                     {reinterpret_cast<const std::uint8_t*>(&context), sizeof context}, text)) {
      throw InputError("the sealed weights of layer {} are not authentic", array.name.layer);
    }
    chunk += sizeof header + text.size();
    context.advance(header.tag);
  }
  return plain;
}

std::string unseal(const SealedFile& file, const crypto::DeviceKey& key) {
  std::string contents = formats::encode_weights({}, {}, file.images_seen);
  for (const SealedFile::Array& array : file.arrays) {
    const std::vector<std::uint8_t> plain = open_array(array, key);
    const std::uint64_t rows = std::max(array.flipped_rows, 1U);
    const std::uint64_t columns = array.name.floats / rows;
    for (std::uint64_t index = 0; index < array.name.floats; ++index) {
      const std::uint64_t from = index % rows * columns + index / rows;
      contents.append(reinterpret_cast<const char*>(&plain[sizeof(float) * from]), sizeof(float));
    }
  }
  return contents;
}

}  // namespace edgevp::soc
