#include "monitor/credentials.hpp"

#include <fmt/format.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <openssl/x509v3.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>

#include "base/errors.hpp"
#include "io/lines.hpp"
#include "io/output.hpp"
#include "io/text.hpp"
#include "monitor/config.hpp"
#include "monitor/settings.hpp"

namespace sonde::monitor {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 3> kRoles = {"agent", "read", "admin"};
constexpr std::size_t kHashDigits = 64;
constexpr long kDay = 86400;

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

void require(bool succeeded) {
  if (!succeeded) throw std::runtime_error("OpenSSL could not make the credentials");
}

std::string random_hex() {
  std::array<unsigned char, 32> bytes{};
  require(RAND_bytes(bytes.data(), bytes.size()) == 1);
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

template <typename Write>
std::string pem(Write write) {
  const Owned<BIO> memory(BIO_new(BIO_s_mem()), BIO_free_all);
  require(write(memory.get()) == 1);
  std::string text(BIO_ctrl_pending(memory.get()), '\0');
  BIO_read(memory.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

std::string alternative_names(const std::vector<std::string>& hosts) {
  std::string names = "DNS:localhost,IP:127.0.0.1,IP:::1";
  for (const std::string& host : hosts) {
    const auto parsed = net::parse_host_port(host);
    if (!parsed) refuse("{} is not a host name or an IP address", io::quoted(host));
    names += net::SocketAddress::of(parsed->host, 0) ? ",IP:" : ",DNS:";
    names += parsed->host;
  }
  return names;
}

std::string self_signed(EVP_PKEY* key, const std::string& names) {
  const Owned<X509> owner(X509_new(), X509_free);
  X509* const certificate = owner.get();
  X509_set_version(certificate, X509_VERSION_3);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate),
                          std::stoull(random_hex().substr(0, 15), nullptr, 16));
  X509_gmtime_adj(X509_getm_notBefore(certificate), -kDay);  // for agents whose clocks lag
  X509_gmtime_adj(X509_getm_notAfter(certificate), 3650 * kDay);
  X509_NAME* const subject = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>("sonde"), -1, -1, 0);
  X509_set_issuer_name(certificate, subject);
  X509_set_pubkey(certificate, key);
  const Owned<X509_EXTENSION> extension(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, names.c_str()),
      X509_EXTENSION_free);
  require(extension && X509_add_ext(certificate, extension.get(), -1) == 1);
  require(X509_sign(certificate, key, EVP_sha256()) > 0);
  return pem([&](BIO* out) { return PEM_write_bio_X509(out, certificate); });
}

void write(const fs::path& path, std::string_view text) {
  io::Output file(path);
  file.write(text);
  file.commit();
}

/// While it lives, new files are for their owner alone.
class PrivateFiles {
 public:
  PrivateFiles() = default;
  PrivateFiles(const PrivateFiles&) = delete;
  PrivateFiles& operator=(const PrivateFiles&) = delete;
  ~PrivateFiles() { ::umask(before_); }

 private:
  mode_t before_ = ::umask(077);
};

}  // namespace

std::string sha256(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

bool Identity::speaks_for(std::string_view name) const {
  if (role != Role::kAgent) return role == Role::kAdmin;
  return is_cluster ? name.starts_with(source + '/') : name == source;
}

Tokens::Tokens(const std::string& path) {
  io::LineReader lines(path);
  for (std::string_view line; lines.next(line);) {
    line = io::trim(line);
    if (line.empty() || line.starts_with('#')) continue;
    const std::string_view hash = line.substr(0, line.find(' '));
    line = io::trim(line.substr(hash.size()));
    const std::string_view word = line.substr(0, line.find(' '));
    const std::string_view source = io::trim(line.substr(word.size()));
    const bool is_cluster = word == "cluster";
    const auto* const role = std::ranges::find(kRoles, is_cluster ? "agent" : word);
    if (hash.size() != kHashDigits || role == kRoles.end() ||
        source.empty() == (*role == "agent")) {
      lines.refuse_line(lines.line_number(),
                        "expected a SHA-256, then read, admin, agent NAME or cluster NAME");
    }
    by_hash_[std::string(hash)] = {static_cast<Role>(role - kRoles.begin()), std::string(source),
                                   is_cluster};
  }
}

// The time that a look-up takes can betray the start of a hash, but nothing of a token.
std::optional<Identity> Tokens::find(std::string_view token) const {
  const auto found = by_hash_.find(sha256(token));
  if (token.empty() || found == by_hash_.end()) return std::nullopt;
  return found->second;
}

std::vector<std::string> make_credentials(const std::string& folder,
                                          const std::vector<std::string>& hosts,
                                          const std::vector<std::string>& agents,
                                          const std::vector<std::string>& clusters) {
  const std::string names = alternative_names(hosts);
  for (const std::string& agent : agents) check_name(agent);
  for (const std::string& cluster : clusters) check_name(cluster);
  const fs::path root(folder);
  const PrivateFiles private_files;
  fs::create_directories(root / "agents");
  std::vector<std::string> made;
  if (!fs::exists(root / "server.crt")) {
    const Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
    require(key != nullptr);
    write(made.emplace_back(root / "server.key"), pem([&](BIO* out) {
            return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          }));
    write(made.emplace_back(root / "server.crt"), self_signed(key.get(), names));
    fs::permissions(made.back(), fs::perms::group_read | fs::perms::others_read,
                    fs::perm_options::add);
  }

  std::string list = fs::exists(root / "tokens") ? read_text_file(root / "tokens") : "";
  std::map<fs::path, std::string> tokens;
  const auto add = [&](const fs::path& file, const std::string& holder) {
    if (fs::exists(file) || tokens.contains(file)) return;
    list += fmt::format("{} {}\n", sha256(tokens[file] = random_hex()), holder);
  };
  add(root / "admin.token", "admin");
  add(root / "read.token", "read");
  for (const std::string& agent : agents) {
    add(root / "agents" / (net::url_encoded(agent) + ".token"), fmt::format("agent {}", agent));
  }
  for (const std::string& cluster : clusters) {
    fs::create_directories(root / "clusters");
    add(root / "clusters" / (net::url_encoded(cluster) + ".token"),
        fmt::format("cluster {}", cluster));
  }
  write(root / "tokens", list);  // first, so that no token exists that the list lacks
  for (const auto& [file, token] : tokens) write(made.emplace_back(file), token + "\n");
  return made;
}

}  // namespace sonde::monitor
