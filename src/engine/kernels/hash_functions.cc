#include "engine/kernels/hash_functions.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

namespace bayou::engine {
namespace {

template <typename Word>
Word TakeLittleEndian(std::string_view& bytes) {
  Word word = 0;
  bytes.copy(reinterpret_cast<char*>(&word), sizeof(word));
  bytes.remove_prefix(sizeof(word));
  return word;
}

constexpr std::array<uint64_t, 5> kXxPrimes = {0x9e3779b185ebca87, 0xc2b2ae3d27d4eb4f,
                                               0x165667b19e3779f9, 0x85ebca77c2b2ae63,
                                               0x27d4eb2f165667c5};

uint64_t XxRound(uint64_t state, uint64_t word) {
  return std::rotl(state + word * kXxPrimes[1], 31) * kXxPrimes[0];
}

uint64_t XxStripes(std::string_view& bytes, uint64_t seed) {
  std::array<uint64_t, 4> lanes = {seed + kXxPrimes[0] + kXxPrimes[1], seed + kXxPrimes[1], seed,
                                   seed - kXxPrimes[0]};
  while (bytes.size() >= sizeof(lanes)) {
    for (uint64_t& lane : lanes) {
      lane = XxRound(lane, TakeLittleEndian<uint64_t>(bytes));
    }
  }
  uint64_t hash = std::rotl(lanes[0], 1) + std::rotl(lanes[1], 7) + std::rotl(lanes[2], 12) +
                  std::rotl(lanes[3], 18);
  for (const uint64_t lane : lanes) {
    hash = (hash ^ XxRound(0, lane)) * kXxPrimes[0] + kXxPrimes[3];
  }
  return hash;
}

// The first 64 bits of the fractions of the primes' cube roots, and of their square roots.
constexpr std::array<uint64_t, 80> kCubeRoots = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817};
constexpr std::array<uint64_t, 16> kSquareRoots = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
    0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17, 0x152fecd8f70e5939,
    0x67332667ffc00b31, 0x8eb44a8768581511, 0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4};

template <typename Word>
struct Sha2State {
  static constexpr bool kWide = sizeof(Word) == 8;
  static constexpr size_t kBlockSize = 16 * sizeof(Word);
  static constexpr size_t kRounds = kWide ? 80 : 64;

  std::array<Word, 8> words;

  static Word Rotations(Word x, int a, int b, int c) {
    return std::rotr(x, a) ^ std::rotr(x, b) ^ std::rotr(x, c);
  }
  static Word Spread(Word x, int a, int b, int shift) {
    return std::rotr(x, a) ^ std::rotr(x, b) ^ x >> shift;
  }

  static std::array<Word, kRounds> Schedule(std::string_view block) {
    std::array<Word, kRounds> w{};
    for (size_t i = 0; i < kBlockSize; ++i) {
      w[i / sizeof(Word)] = w[i / sizeof(Word)] << 8 | static_cast<unsigned char>(block[i]);
    }
    for (size_t i = 16; i < kRounds; ++i) {
      w[i] = w[i - 16] + w[i - 7] +
             (kWide ? Spread(w[i - 15], 1, 8, 7) + Spread(w[i - 2], 19, 61, 6)
                    : Spread(w[i - 15], 7, 18, 3) + Spread(w[i - 2], 17, 19, 10));
    }
    return w;
  }

  void Absorb(std::string_view block) {
    const std::array<Word, kRounds> schedule = Schedule(block);
    std::array<Word, 8> next = words;
    for (size_t i = 0; i < kRounds; ++i) {
      const auto [a, b, c, d, e, f, g, h] = next;
      const Word first = h + (kWide ? Rotations(e, 14, 18, 41) : Rotations(e, 6, 11, 25)) +
                         ((e & f) ^ (~e & g)) +
                         static_cast<Word>(kCubeRoots[i] >> (kWide ? 0 : 32)) + schedule[i];
      const Word second = (kWide ? Rotations(a, 28, 34, 39) : Rotations(a, 2, 13, 22)) +
                          ((a & b) ^ (a & c) ^ (b & c));
      next = {first + second, a, b, c, d + first, e, f, g};
    }
    std::ranges::transform(words, next, words.begin(), std::plus<>());
  }
};

template <typename Word>
void AppendBigEndian(Word word, std::string& bytes) {
  for (size_t i = sizeof(Word); i-- > 0;) {
    bytes += static_cast<char>(word >> (8 * i));
  }
}

// The truncated digests start from the ninth to sixteenth primes.
template <typename Word>
std::string Sha2Digest(std::string_view bytes, bool truncated) {
  using State = Sha2State<Word>;
  State state{};
  for (size_t i = 0; i < state.words.size(); ++i) {
    state.words[i] = static_cast<Word>(truncated ? kSquareRoots[i + 8]
                                                 : kSquareRoots[i] >> (State::kWide ? 0 : 32));
  }

  std::string message(bytes);
  message += '\x80';
  message.append(-(message.size() + 2 * sizeof(Word)) % State::kBlockSize + 2 * sizeof(Word) - 8,
                 '\0');
  AppendBigEndian<uint64_t>(8 * bytes.size(), message);
  for (size_t start = 0; start < message.size(); start += State::kBlockSize) {
    state.Absorb(std::string_view(message).substr(start));
  }

  std::string digest;
  for (const Word word : state.words) {
    AppendBigEndian(word, digest);
  }
  return digest;
}

}  // namespace

uint32_t Murmur3(std::string_view bytes, uint32_t seed) {
  const auto size = static_cast<uint32_t>(bytes.size());
  uint32_t hash = seed;
  while (!bytes.empty()) {
    const uint32_t word = bytes.size() >= 4 ? TakeLittleEndian<uint32_t>(bytes)
                                            : uint32_t(TakeLittleEndian<int8_t>(bytes));
    hash = std::rotl(hash ^ std::rotl(word * 0xcc9e2d51, 15) * 0x1b873593, 13) * 5 + 0xe6546b64;
  }
  hash ^= size;
  hash = (hash ^ hash >> 16) * 0x85ebca6b;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35;
  return hash ^ hash >> 16;
}

uint64_t XxHash64(std::string_view bytes, uint64_t seed) {
  uint64_t hash = bytes.size();
  hash += bytes.size() >= 32 ? XxStripes(bytes, seed) : seed + kXxPrimes[4];
  while (bytes.size() >= 8) {
    hash = std::rotl(hash ^ XxRound(0, TakeLittleEndian<uint64_t>(bytes)), 27) * kXxPrimes[0] +
           kXxPrimes[3];
  }
  if (bytes.size() >= 4) {
    hash = std::rotl(hash ^ TakeLittleEndian<uint32_t>(bytes) * kXxPrimes[0], 23) * kXxPrimes[1] +
           kXxPrimes[2];
  }
  for (const unsigned char byte : bytes) {
    hash = std::rotl(hash ^ byte * kXxPrimes[4], 11) * kXxPrimes[0];
  }
  hash = (hash ^ hash >> 33) * kXxPrimes[1];
  hash = (hash ^ hash >> 29) * kXxPrimes[2];
  return hash ^ hash >> 32;
}

std::string Sha2(std::string_view bytes, int bits) {
  const bool truncated = bits % 256 != 0;
  const std::string digest =
      bits > 256 ? Sha2Digest<uint64_t>(bytes, truncated) : Sha2Digest<uint32_t>(bytes, truncated);
  return digest.substr(0, bits / 8);
}

}  // namespace bayou::engine
